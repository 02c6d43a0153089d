/// QRFSI12: Dalton, Ekström & Dziewonski (2008), J. Geophys. Res. 113, B09303. Above 650 km it adds harmonics of 1/Q up
/// to degree 12 to a radial profile of its own.
#include <memory>

#include "earth/kustowski_basis.hpp"
#include "earth/model_text.hpp"
#include "earth/sphere_grid.hpp"

namespace lehmann {
namespace {

constexpr double qrfsi12_bottom_depth = 650;

/// For each function of depth its number, then lines of l, m and a complex coefficient c. The orders m and -m together
/// give 2 Re(c X_lm exp(i m longitude)).
SplineVolume<1> read_loss_variations(const std::filesystem::path& path) {
  constexpr int most_degree = 12;
  constexpr Quantity coefficient{"a coefficient", -1, 1};
  const CubicBSplines splines = upper_mantle_splines(qrfsi12_bottom_depth);
  HarmonicSums sums(most_degree, splines.size());
  ModelText text(path);
  const auto expect = [&](std::string_view name, double value) { text.streamed_number({name, value, value}); };
  for (int function = 0; function < kustowski_functions; ++function) {
    const auto shares = as_b_splines(function);
    const auto add = [&](int term, double value) {
      for (int s = 0; s < splines.size(); ++s) sums.coefficient(term, s) += shares[s] * value;
    };
    expect("the function's number", function + 1);
    for (int l = 0; l <= most_degree; ++l) {
      for (int m = 0; m <= l; ++m) {
        expect("the degree", l);
        expect("the order", m);
        add(HarmonicSums::cosine_term(l, m), (m > 0 ? 2 : 1) * text.number(coefficient));
        if (m > 0) add(HarmonicSums::sine_term(l, m), -2 * text.number(coefficient));
      }
    }
  }
  text.expect_end();
  // Under cratons the sum all but cancels the radial profile, and what is left needs a finer grid than speeds do.
  return {splines, sums.tabulate(0.625 * degree)};
}

/// 1/Q in steps: each value holds from the depth before it down to its own.
struct LossProfile {
  std::vector<double> depths, losses;

  [[nodiscard]] double at(double depth) const {
    return losses[std::upper_bound(depths.begin(), depths.end() - 1, depth) - depths.begin()];
  }
};

LossProfile read_loss_profile(const std::filesystem::path& path) {
  ModelText text(path);
  LossProfile profile;
  text.expect_line("a depth");
  do {
    profile.depths.push_back(
        text.number({"depth", profile.depths.empty() ? 0 : profile.depths.back(), earth_radius, "km"}));
    profile.losses.push_back(text.number({"1/Q", 0, 0.1}));
  } while (text.next_line());
  return profile;
}

}  // namespace

Overlay read_qrfsi12(const std::filesystem::path& coefficients, const std::filesystem::path& profile,
                     RadialRange mantle) {
  struct Losses {
    SplineVolume<1> variations;
    LossProfile profile;
  };
  const auto losses =
      std::make_shared<const Losses>(Losses{read_loss_variations(coefficients), read_loss_profile(profile)});
  return {.range = {0, earth_radius}, .apply = [=](const MapPoint& site, double radius, Material& m) {
            constexpr double inner_core_q = 84.6, most_q = 9000;
            if (!mantle.holds(radius)) {
              m.q_mu = radius < mantle.bottom ? inner_core_q : qrfsi12_crust_q;
              return;
            }
            const double depth = std::max(earth_radius - radius, prem_moho_depth);
            double loss = losses->profile.at(depth);
            if (depth < qrfsi12_bottom_depth) loss += losses->variations.at(site.latitude, site.longitude, depth)[0];
            m.q_mu = 1 / std::max(loss, 1 / most_q);  // The sum is negative under some cratons.
          }};
}

}  // namespace lehmann
