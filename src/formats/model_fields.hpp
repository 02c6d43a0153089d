/// The fields that make up a model in SPECFEM3D_GLOBE's slice files.
#pragma once

#include <string>
#include <vector>

#include "earth/material.hpp"

namespace lehmann {

/// Where a `Stiffness` has the constants of azimuthal anisotropy.
inline constexpr int voigt_44 = 15, voigt_45 = 16, voigt_55 = 18;

struct ModelFields {
  bool anisotropic = false;
  std::vector<std::string> names;
  std::vector<double Material::*> members;  ///< One for each name.

  /// `value(f)` is that of the field with the f-th name.
  template <class Value>
  [[nodiscard]] Material material(Value value) const {
    Material material;
    for (std::size_t f = 0; f < members.size(); ++f) material.*members[f] = value(f);
    if (!anisotropic) material.vph = material.vpv, material.vsh = material.vsv;
    return material;
  }
};

inline ModelFields model_fields(bool anisotropic, bool with_q = false) {
  ModelFields fields{anisotropic, {"rho", "vp", "vs"}, {&Material::density, &Material::vpv, &Material::vsv}};
  if (anisotropic) {
    fields.names = {"rho", "vpv", "vsv", "vph", "vsh", "eta"};
    fields.members.insert(fields.members.end(), {&Material::vph, &Material::vsh, &Material::eta});
  }
  if (with_q) fields.names.emplace_back("qmu"), fields.members.push_back(&Material::q_mu);
  return fields;
}

}  // namespace lehmann
