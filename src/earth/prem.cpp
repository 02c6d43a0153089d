/// The Preliminary Reference Earth Model at 1 Hz: Table I of Dziewonski & Anderson (1981), Phys. Earth Planet. Inter.
/// 25, 297-356.
#include <algorithm>
#include <array>

#include "earth/radial_model.hpp"

namespace lehmann {
namespace {

constexpr double prem_radius = 6371;

/// The coefficients of 1, x, x² and x³, with x = r / 6371 km.
using Cubic = std::array<double, 4>;

/// The polynomials that hold up to the radius `top`.
struct PremPiece {
  double top = 0;
  Cubic density{}, vp{}, vs{};
};

double value_at(const Cubic& c, double radius) {
  const double x = radius * (1 / prem_radius);
  return c[0] + x * (c[1] + x * (c[2] + x * c[3]));
}

Shell isotropic_shell(double bottom, double q_mu, const std::vector<PremPiece>& pieces) {
  return {bottom, pieces.back().top, [=](double r) {
            const auto piece = std::find_if(pieces.begin(), pieces.end() - 1, [=](auto& p) { return r <= p.top; });
            const double vp = value_at(piece->vp, r), vs = value_at(piece->vs, r);
            return Material{value_at(piece->density, r), vp, vp, vs, vs, 1, q_mu};
          }};
}

/// The low-velocity zone and the lid differ only in Q. The isotropic polynomials are the paper's own.
Shell uppermost_mantle(double bottom, double top, double q_mu, bool anisotropic) {
  constexpr Cubic density{2.6910, 0.6924};
  if (!anisotropic) return isotropic_shell(bottom, q_mu, {{top, density, {4.1875, 3.9382}, {2.1519, 2.3481}}});
  return {bottom, top, [=](double r) {
            return Material{.density = value_at(density, r),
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
  constexpr Cubic lower_mantle_density{7.9565, -6.4761, 5.5283, -3.0807};
  std::vector<Shell> shells;
  const auto add = [&](double q_mu, const std::vector<PremPiece>& pieces) {
    shells.push_back(isotropic_shell(shells.empty() ? 0 : shells.back().top, q_mu, pieces));
  };
  add(84.6, {{1221.5, {13.0885, 0, -8.8381}, {11.2622, 0, -6.3640}, {3.6678, 0, -4.4475}}});
  add(0, {{3480, {12.5815, -1.2638, -3.6426, -5.5281}, {11.0487, -4.0362, 4.8023, -13.5732}, {}}});
  add(312, {{3630, lower_mantle_density, {15.3891, -5.3181, 5.5242, -2.5514}, {6.9254, 1.4672, -2.0834, 0.9783}},
            {5600, lower_mantle_density, {24.9520, -40.4673, 51.4832, -26.6419}, {11.1671, -13.7818, 17.4575, -9.2777}},
            {5701, lower_mantle_density, {29.2766, -23.6027, 5.5242, -2.5514}, {22.3459, -17.2473, -2.0834, 0.9783}}});
  add(143, {{5771, {5.3197, -1.4836}, {19.0957, -9.8672}, {9.9839, -4.9324}},
            {5971, {11.2494, -8.0298}, {39.7027, -32.6166}, {22.3512, -18.5856}}});
  add(143, {{6151, {7.1089, -3.8045}, {20.3926, -12.2569}, {8.9496, -4.4597}}});
  shells.push_back(uppermost_mantle(6151, 6291, 80, options.anisotropic));
  shells.push_back(uppermost_mantle(6291, 6346.6, 600, options.anisotropic));
  if (!options.one_crust) add(600, {{6356, {2.9}, {6.8}, {3.9}}});
  add(600, {{prem_radius, {2.6}, {5.8}, {3.2}}});
  return {options.anisotropic ? "PREM" : "isotropic PREM", std::move(shells)};
}

}  // namespace lehmann
