#include "fdtd/layout.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/errors.hpp"

namespace lehmann::fdtd {

Layout::Layout(const Model& model, const Communicator& ranks)
    : slab(model.slab(ranks)), tiled(slab), copies(model.copy_count()) {
  // A face on the free surface takes its density from the cell above it as well, so that has to be in the row.
  const int height = slab.end[2] + (model.boundary.has_free_surface ? 1 : 0);
  tiled.end = {rounded_up(slab.end[0], TILE_X), rounded_up(slab.end[1], TILE_Y), rounded_up(height, TILE_Z)};

  // All ranks judge by the thickest slab, and so come to the same end.
  constexpr double most = std::numeric_limits<int>::max() - (1 << 24);
  const int planes = rounded_up(model.most_ranks(), ranks.size()) / ranks.size() * TILE_X + 2 * halo_planes;
  if (const double cells = 1.0 * planes * tiled.size(1) * tiled.size(2); cells > most) {
    throw InputError({}, fmt::format("a rank would have {:.3g} cells of the grid", cells),
                     fmt::format("{:.3g}: use more ranks", most));
  }
}

Box Layout::stored() const {
  Box box = tiled;
  box.first[0] -= halo_planes;
  box.end[0] += halo_planes;
  return box;
}

long Layout::array_stride() const { return (static_cast<long>(stored().cells()) / 1024 + 1) * 1024 + 3 * TILE_Z; }

std::vector<int> Layout::shared_after(Half half) const {
  if (arrays < ARRAYS) return {half == Half::stresses ? STRESS_ZZ : VELOCITY_X};
  if (half == Half::stresses) return {STRESS_ZZ, EXCESS_XX, STRESS_XY, STRESS_XZ};
  return {VELOCITY_X, VELOCITY_Y, VELOCITY_Z};
}

Reading Layout::reading(Field field) const {
  constexpr std::array<int, 10> first{VELOCITY_X, VELOCITY_Y, VELOCITY_Z, STRESS_ZZ, STRESS_ZZ,
                                      STRESS_ZZ,  STRESS_XY,  STRESS_XZ,  STRESS_YZ, DILATATION};
  Reading found{start(first[static_cast<int>(field)]), -1, copy_stride(), has(field) ? copies : 0};
  if (arrays == ARRAYS && field == Field::xx) found.second = start(EXCESS_XX);
  if (arrays == ARRAYS && field == Field::yy) found.second = start(EXCESS_YY);
  return found;
}

}  // namespace lehmann::fdtd
