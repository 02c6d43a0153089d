#include "flow/geoid.hpp"

#include <cmath>
#include <numeric>

#include "base/harmonics.hpp"
#include "base/parallel.hpp"

namespace lehmann::flow {
namespace {

/// What is expanded in harmonics: the radial stresses, and the buoyancy's two integrals.
enum Source { bottom_stress, top_stress, seen_from_bottom, seen_from_top, source_count };

/// By term, then cosine and sine, then source.
std::vector<double> expand_sources(const ShellMesh& mesh, Stokes& stokes, int most_degree) {
  const RadialGrid& radial = mesh.radial();
  const double inner = radial.bounds().front(), outer = radial.bounds().back();
  std::vector<std::array<double, 2>> reaches;  // by degree and row; a node's force has r² dr in it already
  for (int l = 0; l <= most_degree; ++l) {
    for (const double r : radial.radii())
      reaches.push_back({std::pow(inner / r, l) / r, std::pow(r / outer, l + 1) / r});
  }
  const auto stresses = stokes.boundary_stresses();
  const std::vector<float> load = stokes.load().download();

  constexpr int pieces = 16;
  const std::size_t size = std::size_t{2} * source_count * legendre_index(most_degree + 1, 0);
  std::vector<std::vector<double>> sums(pieces, std::vector<double>(size));
  const auto add_node = [&](int number, double* sum) {
    const SurfaceNode& node = mesh.surface().nodes()[number];
    if (!node.is_owned) return;
    const Harmonics basis = Harmonics::basis_at(most_degree, node.axes[2]);
    const float* forces = &load[(std::size_t{3} * number + 2) * radial.stride()];
    for (int l = 0; l <= most_degree; ++l) {
      std::array<double, source_count> values{node.area * stresses[0][number], node.area * stresses[1][number]};
      for (int row = 0; row < radial.rows(); ++row) {
        for (int side = 0; side < 2; ++side)
          values[seen_from_bottom + side] += forces[row] * reaches[l * radial.rows() + row][side];
      }
      for (int m = 0; m <= l; ++m) {
        for (const double function : basis.terms[legendre_index(l, m)]) {
          for (const double value : values) *sum++ += function * value;
        }
      }
    }
  };
  parallel_for(
      pieces,
      [&](std::size_t piece) {
        for (int node = static_cast<int>(piece); node < mesh.nodes(); node += pieces)
          add_node(node, sums[piece].data());
      },
      1);
  for (int piece = 1; piece < pieces; ++piece) {
    for (std::size_t i = 0; i < size; ++i) sums[0][i] += sums[piece][i];
  }
  mesh.ranks().sum(sums[0]);
  return sums[0];
}

}  // namespace

Harmonics Harmonics::basis_at(int most_degree, Vec3 direction) {
  const std::vector<double> legendre = normalized_legendre(most_degree, latitude_of(direction));
  const double longitude = longitude_of(direction);
  Harmonics basis{most_degree, std::vector<std::array<double, 2>>(legendre.size())};
  for (int m = 0; m <= most_degree; ++m) {
    const double norm = m == 0 ? 1 : std::sqrt(2.0);
    const double cosine = norm * std::cos(m * longitude), sine = norm * std::sin(m * longitude);
    for (int l = m; l <= most_degree; ++l) {
      const int term = legendre_index(l, m);
      basis.terms[term] = {legendre[term] * cosine, legendre[term] * sine};
    }
  }
  return basis;
}

double Harmonics::at(Vec3 direction) const {
  const Harmonics basis = basis_at(most_degree, direction);
  return std::inner_product(terms.begin(), terms.end(), basis.terms.begin(), 0.0, std::plus(),
                            [](const auto& a, const auto& b) { return a[0] * b[0] + a[1] * b[1]; });
}

double relief_per_stress(const Scales& scales, int side) {
  const double jump = side == 0 ? scales.density_below - scales.density : scales.density - scales.density_above;
  return (side == 0 ? 1 : -1) * scales.stress() / (jump * scales.gravity);
}

Geoid find_geoid(const ShellMesh& mesh, Stokes& stokes, const Scales& scales, int most_degree, bool self_gravitates) {
  const std::vector<double> sources = expand_sources(mesh, stokes, most_degree);
  const double inner = mesh.radial().bounds().front(), outer = mesh.radial().bounds().back();
  // Metres of geoid for a unit of N, and metres of relief for a unit of b and of s.
  const double height =
      4 * pi * (gravitational_constant * 1e-3) * scales.radius * scales.stress() / (scales.gravity * scales.gravity);
  const double bottom_rise = relief_per_stress(scales, 0), top_rise = -relief_per_stress(scales, 1);

  const Harmonics zero{most_degree, std::vector<std::array<double, 2>>(legendre_index(most_degree + 1, 0))};
  Geoid geoid{zero, zero, zero, zero, zero, zero};
  for (int l = 1; l <= most_degree; ++l) {
    const double share = l == 1 ? 0 : height / (2 * l + 1), decay = std::pow(inner / outer, l);
    // The geoid at each boundary for a metre of relief at each.
    const double top_top = share * outer / top_rise, top_bottom = share * inner * inner / outer * decay / bottom_rise;
    const double bottom_top = top_top * decay, bottom_bottom = share * inner / bottom_rise;
    for (int i = 2 * legendre_index(l, 0); i < 2 * legendre_index(l + 1, 0); ++i) {
      const double* source = &sources[static_cast<std::size_t>(i) * source_count];
      const double inside_top = -share * source[seen_from_top], inside_bottom = -share * source[seen_from_bottom];
      double top = -top_rise * source[top_stress], bottom = bottom_rise * source[bottom_stress];
      if (self_gravitates) {
        const double a = top + inside_top, b = bottom + inside_bottom;
        const double determinant = (1 - top_top) * (1 - bottom_bottom) - top_bottom * bottom_top;
        top = (a * (1 - bottom_bottom) + top_bottom * b) / determinant;
        bottom = (b * (1 - top_top) + bottom_top * a) / determinant;
      }
      const auto put = [i](Harmonics& field, double value) { field.terms[i / 2][i % 2] = value; };
      put(geoid.top_relief, top);
      put(geoid.bottom_relief, bottom);
      put(geoid.from_top, top_top * top);
      put(geoid.from_interior, inside_top);
      put(geoid.total, top_top * top + top_bottom * bottom + inside_top);
      put(geoid.at_bottom, bottom_top * top + bottom_bottom * bottom + inside_bottom);
    }
  }
  return geoid;
}

}  // namespace lehmann::flow
