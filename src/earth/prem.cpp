/// The Preliminary Reference Earth Model at 1 Hz: Table I of Dziewonski & Anderson (1981), Phys. Earth Planet. Inter.
/// 25, 297-356.
#include "earth/polynomial_shell.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {
namespace {

/// The low-velocity zone and the lid differ only in Q. The isotropic polynomials are the paper's own.
Shell uppermost_mantle(double bottom, double top, double q_mu, bool anisotropic) {
  if (!anisotropic)
    return polynomial_shell(bottom, q_mu, {{top, prem_density::above_220, {4.1875, 3.9382}, {2.1519, 2.3481}}});
  return {bottom, top, [=](double r) {
            return Material{.density = value_at(prem_density::above_220, r),
                            .vpv = value_at({0.8317, 7.2180}, r),
                            .vph = value_at({3.5908, 4.6172}, r),
                            .vsv = value_at({5.8582, -1.4678}, r),
                            .vsh = value_at({-1.0839, 5.7176}, r),
                            .eta = value_at({3.3687, -2.4778}, r),
                            .q_mu = q_mu};
          }};
}

}  // namespace

RadialModel prem(PremOptions options) {
  std::vector<Shell> shells;
  add_shell(shells, 84.6, {{1221.5, prem_density::inner_core, {11.2622, 0, -6.3640}, {3.6678, 0, -4.4475}}});
  add_shell(shells, 0, {{3480, prem_density::outer_core, {11.0487, -4.0362, 4.8023, -13.5732}, {}}});
  add_shell(
      shells, 312,
      {{3630, prem_density::lower_mantle, {15.3891, -5.3181, 5.5242, -2.5514}, {6.9254, 1.4672, -2.0834, 0.9783}},
       {5600,
        prem_density::lower_mantle,
        {24.9520, -40.4673, 51.4832, -26.6419},
        {11.1671, -13.7818, 17.4575, -9.2777}},
       {5701, prem_density::lower_mantle, {29.2766, -23.6027, 5.5242, -2.5514}, {22.3459, -17.2473, -2.0834, 0.9783}}});
  add_shell(shells, 143,
            {{5771, prem_density::above_670, {19.0957, -9.8672}, {9.9839, -4.9324}},
             {5971, {11.2494, -8.0298}, {39.7027, -32.6166}, {22.3512, -18.5856}}});
  add_shell(shells, 143, {{6151, prem_density::above_400, {20.3926, -12.2569}, {8.9496, -4.4597}}});
  shells.push_back(uppermost_mantle(6151, 6291, 80, options.anisotropic));
  shells.push_back(uppermost_mantle(6291, 6346.6, 600, options.anisotropic));
  if (!options.one_crust) add_shell(shells, 600, {{6356, {2.9}, {6.8}, {3.9}}});
  add_shell(shells, 600, {{earth_radius, {2.6}, {5.8}, {3.2}}});
  return {options.anisotropic ? "PREM" : "isotropic PREM", std::move(shells)};
}

}  // namespace lehmann
