/// Single ranks' parts of meshes that no one machine could hold.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "base/gll.hpp"
#include "mesher/mesh.hpp"
#include "mesher/mesh_samples.hpp"
#include "mesher/shape.hpp"

namespace lehmann {
namespace {

/// Also expects every element that has a point to agree on where it is.
std::vector<Vec3> places_of_points(const Mesh& mesh) {
  std::vector<Vec3> places(mesh.runs.end, Vec3{NAN, 0, 0});
  double worst = 0;
  for (std::size_t e = 0; e < mesh.size(); ++e) {
    const Shape shape = undeformed_shape(mesh.lattice, mesh.element(e));
    const PointValues &across = gll_basis(4).points, &upward = gll_basis(mesh.layer_of(e).radial_degree).points;
    for (std::size_t p = 0; p < mesh.points(e).size(); ++p) {
      const Vec3 place = shape.at({across[p % 5], across[p / 5 % 5], upward[p / 25]}).position;
      Vec3& known = places[mesh.points(e)[p]];
      if (!std::isnan(known.x)) worst = std::max(worst, norm(place - known));
      known = place;
    }
  }
  EXPECT_LT(worst, 1e-6);
  return places;
}

/// Of a rank and the one after it.
void expect_to_fit_together(int nex, int rank, int ranks) {
  const EarthModel earth(prem());
  const Mesh first({.nex_xi = nex, .nex_eta = nex}, earth, {}, rank, ranks);
  const Mesh second({.nex_xi = nex, .nex_eta = nex}, earth, {}, rank + 1, ranks);
  EXPECT_EQ(first.partition.first_element + std::ssize(first.partition.elements), second.partition.first_element);
  const auto shared_with = [](const Mesh& mesh, int other) {
    const std::vector<Vec3> places = places_of_points(mesh);
    std::vector<Vec3> shared;
    for (const Neighbour& neighbour : mesh.neighbours) {
      if (neighbour.rank != other) continue;
      for (const int point : neighbour.points) shared.push_back(places[point]);
    }
    return shared;
  };
  const std::vector<Vec3> sent = shared_with(first, rank + 1), received = shared_with(second, rank);
  ASSERT_GT(sent.size(), 1000);
  EXPECT_TRUE(std::ranges::equal(sent, received, [](Vec3 a, Vec3 b) { return norm(a - b) < 1e-6; }));
}

TEST(LargeMesh, NeighboursAgreeOnTheirHaloAtNex2048) { expect_to_fit_together(2048, 199'998, 200'000); }

TEST(LongLargeMesh, NeighboursAgreeOn1536And6144Ranks) {
  expect_to_fit_together(1024, 1000, 1536);
  expect_to_fit_together(2048, 6142, 6144);
}

}  // namespace
}  // namespace lehmann
