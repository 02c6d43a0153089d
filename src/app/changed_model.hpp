/// A solver's model as its first one times factors at each point, and a misfit's derivatives by their logarithms.
///
/// With the factors r for rho, a, c, l and n for the speeds vph, vpv, vsv and vsh, and e for eta, Love's moduli become
///
///     A r a²,   C r c²,   L r l²,   N r n²,   r e (F a² + 2 eta L (a² - l²))
///
/// so that F = eta (A - 2 L) still holds. In an averaged layer, where A may be close to 2 L and eta means little, the
/// last has 1 in place of eta, as in the isotropic layers that were averaged. The names vp and vs stand for both speeds
/// of their kind, and qmu for Q in shear.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "adjoint/sensitivity.hpp"
#include "app/mesh_points.hpp"
#include "app/solver.hpp"

namespace lehmann {

/// Throws InputError unless it is rho, vp, vs, vpv, vph, vsv, vsh, eta or qmu.
void check_model_parameter(const std::string& name);

/// All arrays are those of `points`. It and `solver` have to outlive this.
class ChangedModel {
 public:
  ChangedModel(Solver& solver, const MeshPoints& points) : solver_(solver), points_(points) {}

  /// The natural logarithms of the factors, by name; those of vs and vsv, or the like, add up. Each call starts from
  /// the first model. All ranks take part. Throws InputError, and changes nothing, if a medium would not be stable.
  void change(const std::map<std::string, std::span<const float>>& logarithms);

  /// In g/cm³ and km/s, with  5 vp² = vpv² + 4 vph²  and  3 vs² = 2 vsv² + vsh²  (Panning & Romanowicz 2006, Geophys.
  /// J. Int. 167, 361-379). A `qmu` of 0 stands for no loss.
  [[nodiscard]] FieldValues values(const std::string& name, bool of_first_model) const;
  /// K, with  delta chi = integral(K delta ln(name) dV)  and V in km³, for a sensitivity in the present model.
  [[nodiscard]] FieldValues kernel(const std::string& name, const Sensitivity& sensitivity) const;

 private:
  [[nodiscard]] const MeshModel& first() const { return first_ ? *first_ : solver_.problem().model; }
  /// `value(element, point within it)` for every point.
  template <class Value>
  [[nodiscard]] FieldValues tabulate(Value value) const;

  Solver& solver_;
  const MeshPoints& points_;
  std::optional<MeshModel> first_;  ///< Once it has been changed.
  FieldValues eta_logarithms_;      ///< Empty if they are zero.
};

}  // namespace lehmann
