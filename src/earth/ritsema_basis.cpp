#include "earth/ritsema_basis.hpp"

#include "earth/model_text.hpp"

namespace lehmann {
namespace {

/// From -1 at the core to 1 at the Moho.
constexpr std::array ritsema_knots{-1.0,    -0.78631, -0.59207, -0.41550, -0.25499, -0.10909, 0.02353,
                                   0.14409, 0.25367,  0.35329,  0.44384,  0.52615,  0.60097,  0.66899,
                                   0.73081, 0.78701,  0.83810,  0.88454,  0.92675,  0.96512,  1.0};
using KnotValues = std::array<double, ritsema_knots.size()>;

/// The file gives values at the knots. As B-splines, only four of the 23 coefficients count at any radius.
void add_ritsema_field(const RitsemaFile& file, const CubicBSplines& splines, int field, HarmonicSums& sums) {
  if (file.path.empty()) return;
  ModelText text(file.path);
  std::vector<KnotValues> terms(HarmonicSums::terms(file.most_degree));
  for (std::size_t knot = ritsema_knots.size(); knot-- > 0;) {
    for (KnotValues& term : terms) term[knot] = text.streamed_number({"a coefficient", -1, 1});
  }
  text.expect_end();
  for (int term = 0; term < std::ssize(terms); ++term) {
    const std::vector<double> coefficients = splines.interpolate(terms[term]);
    for (int s = 0; s < splines.size(); ++s) sums.coefficient(term, 2 * s + field) = coefficients[s];
  }
}

}  // namespace

std::shared_ptr<const SplineVolume<2>> read_ritsema_fields(const RitsemaFile& first, const RitsemaFile& second) {
  KnotValues radii = ritsema_knots;
  for (double& x : radii) x = std::lerp(ritsema_range.bottom, ritsema_range.top, (x + 1) / 2);
  const CubicBSplines splines(radii);
  HarmonicSums sums(std::max(first.most_degree, second.most_degree), 2 * splines.size());
  add_ritsema_field(first, splines, 0, sums);
  add_ritsema_field(second, splines, 1, sums);
  return std::make_shared<const SplineVolume<2>>(SplineVolume<2>{splines, sums.tabulate()});
}

}  // namespace lehmann
