#include "wave/inertia.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "wave/faces.hpp"
#include "wave/point_media.hpp"

namespace lehmann {
namespace {

/// The sums over the elements and faces at a point of the rim.
struct RimSums {
  double mass, water;
  Vec3 surface, coupling;
  std::array<double, 6> damping;
};

LargeVector<double> assemble_mass(const Discretization& problem) {
  const Mesh& mesh = problem.mesh;
  LargeVector<double> mass(mesh.runs.end);
  parallel_for(mass.size(), [&](std::size_t p) { mass[p] = 0; }, 1 << 18);
  parallel_for(mesh.size(), [&](std::size_t e) {
    const Layer& layer = mesh.layer_of(e);
    const GllBasis &across = gll_basis(4), &upward = gll_basis(layer.radial_degree);
    const std::span<const PointModel> points = problem.model.points(mesh, e);
    const auto fluid = layer.fluid ? std::optional(fluid_points(problem, static_cast<int>(e))) : std::nullopt;
    // Masses seed the search for the time step, which has to reach every mode. A few units in their last place, by the
    // element's number in the whole mesh, keep those at symmetric places from being equal.
    const std::uint64_t scrambled = (mesh.partition.first_element + e) * 0x9E3779B97F4A7C15U >> 61;
    const double dither = 1 + (static_cast<double>(scrambled) - 3.5) * 0x1p-23;
    for (int line = 0; line < 25; ++line) {
      const ShapeLine through = problem.model.shapes[e].line(across.points[line % 5], across.points[line / 5]);
      for (int k = 0; k < upward.size; ++k) {
        const Frame frame = through.at(upward.points[k]);
        const double jacobian = determinant(frame.tangents);
        if (!(jacobian > 0)) {
          throw std::runtime_error(fmt::format("the mesh folds at latitude {:.2f}, longitude {:.2f}, radius {:.1f} km",
                                               latitude_of(frame.position) / degree,
                                               longitude_of(frame.position) / degree, norm(frame.position)));
        }
        const double density = fluid ? (*fluid)[25 * k + line].mass : points[25 * k + line].density;
        // A few floats add up exactly in a double, so the order of the threads does not matter.
        const auto term = static_cast<float>(dither * density * jacobian * across.weights[line % 5] *
                                             across.weights[line / 5] * upward.weights[k]);
        std::atomic_ref(mass[mesh.points(e)[25 * k + line]]).fetch_add(term, std::memory_order_relaxed);
      }
    }
  });
  return mass;
}

/// The water moves with the surface along its normal only (Komatitsch & Tromp 2002, Geophys. J. Int. 150, 303-318).
void add_ocean(const Discretization& problem, std::vector<RimSums>& sums) {
  const Mesh& mesh = problem.mesh;
  std::vector<std::array<std::pair<Vec3, double>, 25>> loads(mesh.surface.size());
  parallel_for(loads.size(), [&](std::size_t f) {
    for (const FacePoint& point : quadrature_of(problem, mesh.surface[f])) {
      const double depth = problem.earth.ocean_depth(normalized(point.position), node_spacing(mesh.lattice) / 2);
      loads[f][point.local % 25] = {point.area, sea_water_density * depth * norm(point.area)};
    }
  });
  for (std::size_t f = 0; f < loads.size(); ++f) {
    const std::span<const int> points = mesh.points(mesh.surface[f].element).last(25);
    for (int line = 0; line < 25; ++line) {
      sums[points[line]].surface += loads[f][line].first;
      sums[points[line]].water += loads[f][line].second;
    }
  }
}

void add_absorbing_faces(const Discretization& problem, std::vector<RimSums>& sums) {
  for (const Face face : problem.mesh.cuts) {
    const std::vector<Impedance> impedances = impedances_of(problem, face.element);
    for (const FacePoint& point : quadrature_of(problem, face)) {
      std::array<double, 6>& damping = sums[problem.mesh.points(face.element)[point.local]].damping;
      const auto [normal, tangential] = impedances[point.local];
      const double area = norm(point.area);
      const Vec3 n = point.area / area;
      const std::array<double, 6> nn{n.x * n.x, n.y * n.y, n.z * n.z, n.y * n.z, n.x * n.z, n.x * n.y};
      for (int c = 0; c < 6; ++c) damping[c] += area * ((normal - tangential) * nn[c] + (c < 3 ? tangential : 0));
    }
  }
}

/// The fluid takes the solid's normal displacement, and presses on it with  -rho0 (d²chi/dt² + g s_r).  The same
/// vector serves both, which keeps the energy. Without gravity the density is part of the potential.
void add_coupling(const Discretization& problem, std::vector<RimSums>& sums, std::vector<RimPoint>& rim) {
  const Mesh& mesh = problem.mesh;
  for (const Contact contact : mesh.contacts) {
    const bool fluid_below = mesh.layer_of(contact.lower).fluid;
    const Face face = fluid_below ? Face{contact.lower, 5} : Face{contact.upper, 4};
    const std::span<const int> solid = fluid_below ? mesh.points(contact.upper) : mesh.points(contact.lower).last(25);
    const double gravity =
        problem.physics.gravity ? problem.earth.reference().gravity(mesh.layer_of(contact.lower).top) : 0;
    const std::array<FluidPoint, 125> fluid = fluid_points(problem, face.element);
    for (const FacePoint& point : quadrature_of(problem, face)) {
      const int in_fluid = mesh.points(face.element)[point.local], in_solid = solid[point.local % 25];
      const double density = fluid[point.local].hydrostatic;
      sums[in_fluid].coupling += density * point.area;
      sums[in_solid].coupling += density * point.area;
      rim[in_fluid].partner = in_solid;
      rim[in_solid].partner = in_fluid;
      rim[in_solid].buoyancy = static_cast<float>(fluid_below ? gravity : -gravity);
    }
  }
}

}  // namespace

Inertia assemble_inertia(const Discretization& problem, const Communicator& ranks) {
  const Mesh& mesh = problem.mesh;
  LargeVector<double> mass = assemble_mass(problem);
  Inertia inertia{LargeVector<Float4>(mass.size()), std::vector<RimPoint>(mesh.runs.rim_end, {.partner = -1})};
  std::vector<RimSums> sums(mesh.runs.rim_end);
  for (std::size_t p = 0; p < sums.size(); ++p) sums[p].mass = mass[p];
  if (problem.physics.oceans) add_ocean(problem, sums);
  if (problem.physics.absorbing) add_absorbing_faces(problem, sums);
  add_coupling(problem, sums, inertia.rim);
  constexpr int width = sizeof(RimSums) / sizeof(double);
  sum_shared(ranks, mesh.neighbours, {reinterpret_cast<double*>(sums.data()), sums.size() * width}, width);

  parallel_for(
      sums.size(),
      [&](std::size_t p) {
        const RimSums& sum = sums[p];
        RimPoint& point = inertia.rim[p];
        mass[p] = sum.mass;
        point.mass = static_cast<float>(sum.mass);
        std::ranges::copy(sum.damping, point.damping);
        for (int c = 0; c < 3; ++c) {
          point.coupling[c] = static_cast<float>(sum.coupling[c]);
          if (sum.water > 0) point.ocean[c] = static_cast<float>(std::sqrt(sum.water) * normalized(sum.surface)[c]);
        }
        if (point.partner >= 0) point.buoyancy /= static_cast<float>(norm(sum.coupling));
      },
      1 << 12);
  parallel_for(
      mass.size(), [&](std::size_t p) { inertia.field_at_rest[p] = {0, 0, 0, static_cast<float>(1 / mass[p])}; },
      1 << 17);
  return inertia;
}

}  // namespace lehmann
