/// How elements join, within a rank and between ranks, and how a place is found among them.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "mesher/locator.hpp"
#include "mesher/mesh_samples.hpp"
#include "mesher/quadrature.hpp"

namespace lehmann {
namespace {

const EarthModel& plain_prem() {
  static const EarthModel earth(prem());
  return earth;
}

bool is_fluid_point(const Mesh& mesh, int point) {
  return point >= mesh.runs.solid_end || (point >= mesh.runs.solid_rim_end && point < mesh.runs.rim_end);
}

std::vector<Vec3> positions_in(const Mesh& mesh) { return point_positions(mesh, sample_model(mesh, plain_prem())); }

/// The number of pairs of points of one medium that lie within a metre of each other.
int coincident_pairs(const Mesh& mesh, const std::vector<Vec3>& positions) {
  std::vector<std::pair<double, int>> sorted(positions.size());
  for (int p = 0; p < mesh.runs.end; ++p) sorted[p] = {dot(positions[p], direction_at(0.7, 0.4)), p};
  std::ranges::sort(sorted);
  int pairs = 0;
  for (auto a = sorted.begin(); a != sorted.end(); ++a) {
    for (auto b = a + 1; b != sorted.end() && b->first < a->first + metre; ++b) {
      const bool alike = is_fluid_point(mesh, a->second) == is_fluid_point(mesh, b->second);
      pairs += alike && norm(positions[a->second] - positions[b->second]) < metre ? 1 : 0;
    }
  }
  return pairs;
}

/// Vertices - edges + faces - cells of the small bricks between neighbouring points, and how many faces of elements
/// have nothing on their other side.
std::pair<std::int64_t, std::size_t> euler_number_and_open_faces(const Mesh& mesh) {
  // By dimension: an edge or a face is named by the least point inside it, and counted each time that it is met.
  std::array<std::map<int, int>, 4> parts;
  for (std::size_t e = 0; e < mesh.size(); ++e) {
    std::map<std::array<int, 3>, int> least;
    const std::array last{4, 4, mesh.layer_of(e).radial_degree};
    for (int local = 0; local < mesh.layer_of(e).points(); ++local) {
      std::array where{local % 5, local / 5 % 5, local / 25};
      for (int d = 0; d < 3; ++d) where[d] = where[d] == 0 ? -1 : where[d] == last[d] ? 1 : 0;
      int& name = least.try_emplace(where, mesh.runs.end).first->second;
      name = std::min(name, mesh.points(e)[local]);
    }
    for (const auto& [where, name] : least) ++parts[std::ranges::count(where, 0)][name];
  }
  return {std::ssize(parts[0]) - std::ssize(parts[1]) + std::ssize(parts[2]) - std::ssize(parts[3]),
          std::ranges::count_if(parts[2], [](auto face) { return face.second == 1; })};
}

TEST(Numbering, GivesEachPlaceOneNumberAndLeavesNoHole) {
  for (const MeshSpec& spec : random_specs(12, 20, 4)) {
    SCOPED_TRACE(testing::Message() << spec);
    const Mesh mesh(spec, plain_prem(), {true, true});
    EXPECT_EQ(coincident_pairs(mesh, positions_in(mesh)), 0);
    // Fluid and solid are numbered apart. A ball or a piece of a shell counts 1, and a whole shell 2.
    const auto [euler_number, open_faces] = euler_number_and_open_faces(mesh);
    EXPECT_EQ(euler_number, spec.chunks == 6 ? 5 : mesh.contacts.empty() ? 1 : 2);
    EXPECT_EQ(open_faces, mesh.surface.size() + mesh.cuts.size() + 2 * mesh.contacts.size());
  }
}

TEST(Numbering, PairsTheTwoSidesOfAFluidsBoundaryOnTheRim) {
  const Mesh mesh({.nex_xi = 16, .nex_eta = 16}, plain_prem());
  const std::vector<Vec3> positions = positions_in(mesh);
  ASSERT_FALSE(mesh.contacts.empty());
  for (const auto [upper, lower] : mesh.contacts) {
    for (int line = 0; line < 25; ++line) {
      const int above = mesh.points(upper)[line], below = mesh.points(lower).last(25)[line];
      ASSERT_LT(norm(positions[above] - positions[below]), 1e-8);
      ASSERT_LT(std::max(above, below), mesh.runs.rim_end);
      ASSERT_EQ(is_fluid_point(mesh, above), mesh.layer_of(upper).fluid);
      ASSERT_NE(is_fluid_point(mesh, above), is_fluid_point(mesh, below));
    }
  }
}

/// Every rank's part of a mesh, built in one process.
class Partitions : public testing::TestWithParam<std::tuple<int, int>> {
 protected:
  Partitions() {
    for (int rank = 0; rank < ranks; ++rank) parts.emplace_back(spec, plain_prem(), RimChoice{}, rank, ranks);
  }

  /// The number in the whole mesh of each of a part's points.
  [[nodiscard]] std::vector<int> whole_numbers(const Mesh& part) const {
    std::vector<int> numbers(part.runs.end);
    for (std::size_t e = 0; e < part.size(); ++e) {
      const std::span<const int> own = part.points(e), common = whole.points(part.partition.first_element + e);
      for (std::size_t p = 0; p < own.size(); ++p) numbers[own[p]] = common[p];
    }
    return numbers;
  }

  const int ranks = std::get<1>(GetParam());
  const MeshSpec spec{.chunks = std::get<0>(GetParam()), .nex_xi = 16, .nex_eta = 16};
  const Mesh whole{spec, plain_prem()};
  std::vector<Mesh> parts;
};

TEST_P(Partitions, HoldEveryElementOnceAndShareTheWork) {
  const auto work = [](const Mesh& mesh) {
    double sum = 0;
    for (std::size_t e = 0; e < mesh.size(); ++e) sum += mesh.layer_of(e).points() * (mesh.layer_of(e).fluid ? 0.5 : 1);
    return sum;
  };
  LargeVector<Element> elements;
  std::size_t contacts = 0;
  for (const Mesh& part : parts) {
    EXPECT_EQ(part.partition.first_element, elements.size());
    EXPECT_EQ(part.partition.total_elements, whole.size());
    // Only the elements around a column's piece of the core's boundary have to stay together: some two dozen.
    EXPECT_NEAR(work(part), work(whole) / ranks, 0.02 * work(whole) / ranks + 24 * 125);
    elements.append_range(part.partition.elements);
    contacts += part.contacts.size();
  }
  EXPECT_TRUE(elements == whole.partition.elements);
  EXPECT_EQ(contacts, whole.contacts.size());
}

TEST_P(Partitions, ListExactlyTheirCommonPointsInTheSameOrder) {
  std::map<std::pair<int, int>, std::vector<int>> messages, common;
  std::vector<std::vector<int>> holders(whole.runs.end);
  for (int rank = 0; rank < ranks; ++rank) {
    const std::vector<int> numbers = whole_numbers(parts[rank]);
    for (const int number : numbers) holders[number].push_back(rank);
    for (const Neighbour& neighbour : parts[rank].neighbours) {
      for (const int point : neighbour.points) {
        ASSERT_LT(point, parts[rank].runs.rim_end);
        messages[{rank, neighbour.rank}].push_back(numbers[point]);
      }
    }
  }
  for (int number = 0; number < whole.runs.end; ++number) {
    for (const int a : holders[number]) {
      for (const int b : holders[number]) {
        if (a != b) common[{a, b}].push_back(number);
      }
    }
  }
  for (const auto& [pair, numbers] : messages) ASSERT_EQ(numbers, messages.at({pair.second, pair.first}));
  for (auto& [pair, numbers] : messages) std::ranges::sort(numbers);
  EXPECT_TRUE(messages == common);

  for (const Mesh& part : parts) {
    for (std::size_t e = 0; e < part.size(); ++e) {
      const std::span<const int> points = whole.points(part.partition.first_element + e);
      ASSERT_EQ(part.touches_halo[e] != 0,
                std::ranges::any_of(points, [&](int number) { return holders[number].size() > 1; }));
    }
  }
}

TEST_P(Partitions, GiveEachPlaceToOneRank) {
  for (int i = 0; i < 200; ++i) {
    // Along the edge between two chunks, and all over the first.
    const Vec3 direction = normalized({std::sin(7.0 * i), i % 2 == 0 ? -1 : std::cos(3.0 * i), 1});
    const Element element = locate(whole.lattice, plain_prem(), direction, 14.0 * i, 1).value().element;
    ASSERT_EQ(std::ranges::count_if(parts,
                                    [&](const Mesh& part) {
                                      return may_hold(part, direction, 1) && index_of(part, element, direction, 1);
                                    }),
              1);
  }
}

INSTANTIATE_TEST_SUITE_P(MoreRanksThanColumns, Partitions, testing::Values(std::tuple(1, 400)));
INSTANTIATE_TEST_SUITE_P(ChunksAndRanks, Partitions,
                         testing::Combine(testing::Values(2, 6), testing::Values(1, 2, 7, 50)));

Lattice lattice_of(const MeshSpec& spec, const EarthModel& earth) { return {spec, design_layering(spec, earth)}; }

Vec3 located_position(const Lattice& lattice, const EarthModel& earth, Vec3 direction, double depth) {
  const Location found = locate(lattice, earth, direction, depth, 1).value();
  EXPECT_LT(found.miss, metre);
  return deformed_shape(lattice, found.element, earth).at(found.reference).position;
}

TEST(Locator, FindsPolesChunkCornersAndAnyOtherPlace) {
  std::vector<Vec3> directions{{0, 0, 1}, {0, 0, -1}, {1, 1, 1}, {-1, 1, -1}, {1, -1, 0}, {0, 1, 1}, {-1, 0, 0}};
  for (int i = 0; i < 100; ++i) directions.push_back(direction_at(std::asin(i / 50.0 - 0.99), 2.4 * i));
  for (const int nex : {16, 45, 256}) {
    const Lattice lattice = lattice_of({.nex_xi = nex, .nex_eta = nex}, real_earth());
    for (const Vec3 unscaled : directions) {
      const Vec3 direction = normalized(unscaled), surface = located_position(lattice, real_earth(), direction, 0);
      SCOPED_TRACE(testing::Message() << "NEX " << nex << " towards " << unscaled.x << ' ' << unscaled.y << ' '
                                      << unscaled.z);
      // The mesh's surface follows the map at its nodes, and the relief between them is a few kilometres.
      ASSERT_NEAR(norm(surface), real_earth().deformed_radius(direction, earth_radius, node_spacing(lattice)), 3);
      for (const double depth : {0.0, 11.0, 33.0, 410.0, 700.0, 1300.0, 2000.0, 2700.0}) {
        ASSERT_LT(norm(located_position(lattice, real_earth(), direction, depth) - (norm(surface) - depth) * direction),
                  metre)
            << depth << " km deep";
      }
    }
  }
}

TEST(Locator, GivesAnInterfaceToTheDeeperSide) {
  for (const int nex : {16, 96}) {
    const Lattice lattice = lattice_of({.nex_xi = nex, .nex_eta = nex}, plain_prem());
    for (int i = 0; i < 20; ++i) {
      for (const double depth : {15.0, 24.4, 80.0, 220.0, 400.0, 670.0}) {
        const auto layer_at = [&](double offset) {
          return lattice
              .layers()[locate(lattice, plain_prem(), direction_at(0.07 * i, i), depth + offset, 1)->element.layer];
        };
        ASSERT_LT(layer_at(0).bottom, earth_radius - depth - 1) << "NEX " << nex << ", " << depth << " km deep";
        ASSERT_GT(layer_at(-0.01).top, earth_radius - depth + 1) << "NEX " << nex << ", " << depth << " km deep";
      }
    }
  }
}

TEST(Locator, TellsHowFarAPlaceIsOutsideARegionalMesh) {
  const MeshSpec spec{1, 20 * degree, 10 * degree, chunk_rotation(40, 20, 30), 32, 16, 400};
  const Lattice lattice = lattice_of(spec, plain_prem());
  const auto find = [&](double xi, double depth) {
    return locate(lattice, plain_prem(), spec.rotation * Vec3{0, std::sin(xi), std::cos(xi)}, depth, 5);
  };
  constexpr double edge = 10 * degree;
  EXPECT_LT(find(edge, 0).value().miss, metre);
  EXPECT_NEAR(find(edge + 3 / earth_radius, 0).value().miss, 3, 0.01);
  EXPECT_NEAR(find(0, 430).value().miss, 30, 0.01);
  EXPECT_NEAR(find(0, -2).value().miss, 2, 0.01);
  EXPECT_FALSE(find(edge + 6 / earth_radius, 0));
  EXPECT_FALSE(find(pi, 0));
}

}  // namespace
}  // namespace lehmann
