#include "app/changed_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/failures.hpp"
#include "base/parallel.hpp"
#include "formats/mesh_output.hpp"
#include "io/spelling.hpp"
#include "physics/attenuation.hpp"

namespace lehmann {
namespace {

/// A number for each of the factors.
struct Factors {
  double rho = 0, vpv = 0, vph = 0, vsv = 0, vsh = 0, eta = 0, qmu = 0;
};

struct ModelParameter {
  std::string name;
  std::vector<double Factors::*> factors;
  double (*value)(const Material&);
};

const ModelParameter& model_parameter(const std::string& name) {
  using Of = const Material&;
  static const std::vector<ModelParameter> all{
      {"rho", {&Factors::rho}, [](Of m) { return m.density; }},
      {"vp", {&Factors::vpv, &Factors::vph}, [](Of m) { return std::sqrt((m.vpv * m.vpv + 4 * m.vph * m.vph) / 5); }},
      {"vs", {&Factors::vsv, &Factors::vsh}, [](Of m) { return std::sqrt((2 * m.vsv * m.vsv + m.vsh * m.vsh) / 3); }},
      {"vpv", {&Factors::vpv}, [](Of m) { return m.vpv; }},
      {"vph", {&Factors::vph}, [](Of m) { return m.vph; }},
      {"vsv", {&Factors::vsv}, [](Of m) { return m.vsv; }},
      {"vsh", {&Factors::vsh}, [](Of m) { return m.vsh; }},
      {"eta", {&Factors::eta}, [](Of m) { return m.eta; }},
      {"qmu", {&Factors::qmu}, [](Of m) { return m.q_mu; }}};
  std::vector<std::string> names;
  for (const ModelParameter& parameter : all) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  throw InputError({}, fmt::format("the model has no parameter \"{}\"{}", name, suggestion(name, names)),
                   fmt::format("{}", fmt::join(names, ", ")));
}

/// The eta with which F follows A and L.
double following_eta(const PointModel& first, const Layer& layer) {
  return layer.averaged ? 1 : material_of(first).eta;
}

PointModel changed_point(const PointModel& first, const Layer& layer, const Factors& logarithm) {
  const auto modulus = [&](double speed) { return std::exp(logarithm.rho + 2 * speed); };
  const auto times = [](float value, double factor) { return static_cast<float>(value * factor); };
  const double a = modulus(layer.fluid ? logarithm.vpv : logarithm.vph), l = modulus(logarithm.vsv);
  const double f = first.f * a + 2 * following_eta(first, layer) * first.l * (a - l);
  return {
      times(first.density, std::exp(logarithm.rho)), times(first.a, a),
      times(first.c, modulus(logarithm.vpv)),        times(first.l, l),
      times(first.n, modulus(logarithm.vsh)),        static_cast<float>(layer.fluid ? f : f * std::exp(logarithm.eta)),
      times(first.loss, std::exp(-logarithm.qmu))};
}

/// What a medium lacks; empty if nothing. The range catches other units, and a step that went too far.
std::string lack_of_medium(const PointModel& point, bool is_fluid) {
  const Material medium = material_of(point);
  const auto is_sound = [](double value) { return value >= 0.01 && value <= 50; };
  if (!is_sound(medium.density) || !is_sound(medium.vpv) || !is_sound(medium.vph)) {
    return "density and speeds from 0.01 to 50, in g/cm³ and km/s";
  }
  if (is_fluid) return {};
  if (!(point.loss <= 1 / AbsorptionBand::lowest_q)) return fmt::format("Q of at least {}", AbsorptionBand::lowest_q);
  const bool is_stable =
      point.l > 0 && point.n > 0 && point.a > point.n && point.f * point.f < point.c * (point.a - point.n);
  return is_stable ? "" : "a positive strain energy: L > 0, A > N > 0 and F² < C (A - N)";
}

using ChangeList = std::vector<std::pair<const ModelParameter*, std::span<const float>>>;

Factors logarithms_at(const ChangeList& changes, std::size_t point) {
  Factors sum;
  for (const auto& [parameter, values] : changes) {
    for (const auto factor : parameter->factors) sum.*factor += values[point];
  }
  return sum;
}

/// Gives each element of a layer that changes values of its own, and the layer the symmetry that it then has. Other
/// layers stay as they are, and as fast.
void make_room(MeshModel& model, const Mesh& mesh, const MeshPoints& points, const ChangeList& changes,
               const Communicator& ranks) {
  constexpr double none = 0, isotropic = 1, anisotropic = 2;
  std::vector<double> negated(model.layers.size());
  const auto survey = [&](std::size_t layer) {
    for (const int element : model.layers[layer].elements) {
      for (std::size_t at = points.start(element); at < points.start(element + 1); ++at) {
        const Factors x = logarithms_at(changes, at);
        const bool is_anisotropic = x.vpv != x.vph || x.vsv != x.vsh || x.eta != 0;
        const bool is_changed = x.rho != 0 || x.vpv != 0 || x.vsv != 0 || x.qmu != 0;
        negated[layer] = std::min(negated[layer], -(is_anisotropic ? anisotropic : is_changed ? isotropic : none));
      }
    }
  };
  parallel_for(negated.size(), survey, 1);
  ranks.min(negated);
  for (std::size_t index = 0; index < negated.size(); ++index) {
    LayerModel& layer = model.layers[index];
    if (-negated[index] == anisotropic && !mesh.lattice.layers()[index].fluid) {
      layer.symmetry = std::max(layer.symmetry, Symmetry::radial);
    }
    if (negated[index] == none || !layer.uniform) continue;
    layer.points.resize(layer.points.size() * layer.elements.size());
    layer.uniform = false;
  }
}

}  // namespace

void check_model_parameter(const std::string& name) { model_parameter(name); }

void ChangedModel::change(const std::map<std::string, std::span<const float>>& logarithms) {
  ChangeList changes;
  for (const auto& [name, values] : logarithms) {
    changes.emplace_back(&model_parameter(name), values);
    points_.check(name, values);
  }
  const Mesh& mesh = solver_.problem().mesh;
  MeshModel changed = first();
  make_room(changed, mesh, points_, changes, solver_.ranks());
  const auto change_element = [&](std::size_t element) {
    LayerModel& values = changed.layers[mesh.element(element).layer];
    const Layer& layer = mesh.layer_of(element);
    const std::span<const PointModel> before = first().points(mesh, element);
    for (int p = 0; p < layer.points() && !values.uniform; ++p) {
      const PointModel point = changed_point(before[p], layer, logarithms_at(changes, points_.start(element) + p));
      values.points[changed.offset(mesh, element) + p] = point;
      const std::string lack = lack_of_medium(point, layer.fluid);
      if (lack.empty() || !lack_of_medium(before[p], layer.fluid).empty()) continue;
      const Focus place = points_.place(element, p);
      const Material m = material_of(point);
      throw InputError(
          {},
          fmt::format("at latitude {:.2f}, longitude {:.2f} and depth {:.1f} km the model would have rho = "
                      "{:.4g}, vpv = {:.4g}, vph = {:.4g}, vsv = {:.4g}, vsh = {:.4g}, eta = {:.4g}, qmu = {:.4g}",
                      place.latitude, place.longitude, place.depth, m.density, m.vpv, m.vph, m.vsv, m.vsh, m.eta,
                      m.q_mu),
          lack);
    }
  };
  together(solver_.ranks(), [&] { parallel_for(mesh.size(), change_element); });

  eta_logarithms_.clear();
  if (const auto eta = logarithms.find("eta"); eta != logarithms.end()) eta_logarithms_.assign_range(eta->second);
  solver_.change_model([&](MeshModel& model) {
    if (!first_) first_ = std::move(model);
    model = std::move(changed);
  });
}

template <class Value>
FieldValues ChangedModel::tabulate(Value value) const {
  const Mesh& mesh = solver_.problem().mesh;
  FieldValues values(points_.size());
  parallel_for(mesh.size(), [&](std::size_t element) {
    for (int p = 0; p < mesh.layer_of(element).points(); ++p) {
      values[points_.start(element) + p] = static_cast<float>(value(element, p));
    }
  });
  return values;
}

FieldValues ChangedModel::values(const std::string& name, bool of_first_model) const {
  const ModelParameter& parameter = model_parameter(name);
  const Discretization problem = solver_.problem();
  const MeshModel& model = of_first_model ? first() : problem.model;
  return tabulate(
      [&](std::size_t element, int p) { return parameter.value(material_of(model.points(problem.mesh, element)[p])); });
}

FieldValues ChangedModel::kernel(const std::string& name, const Sensitivity& sensitivity) const {
  const ModelParameter& parameter = model_parameter(name);
  const Discretization problem = solver_.problem();
  return tabulate([&](std::size_t element, int p) {
    const PointModel& m = problem.model.points(problem.mesh, element)[p];
    const PointSensitivity& by = sensitivity.points[sensitivity.starts[element] + p];
    const double eta_factor = eta_logarithms_.empty() ? 1 : std::exp(eta_logarithms_[points_.start(element) + p]);
    const double eta =
        eta_factor * following_eta(first().points(problem.mesh, element)[p], problem.mesh.layer_of(element));
    // Each is a modulus, or a part of one, times the derivative by that modulus.
    const double a = double{m.a} * by.a, c = double{m.c} * by.c, l = double{m.l} * by.l, n = double{m.n} * by.n;
    const double f = double{m.f} * by.f, shear_in_f = 2 * eta * m.l * by.f;
    const Factors slopes{.rho = double{m.density} * by.density + a + c + l + n + f,
                         .vpv = 2 * c,
                         .vph = 2 * (a + f + shear_in_f),
                         .vsv = 2 * (l - shear_in_f),
                         .vsh = 2 * n,
                         .eta = f,
                         .qmu = -double{m.loss} * by.loss};
    double sum = 0;
    for (const auto factor : parameter.factors) sum += slopes.*factor;
    return sum;
  });
}

}  // namespace lehmann
