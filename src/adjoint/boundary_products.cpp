#include "adjoint/boundary_products.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "wave/point_media.hpp"

namespace lehmann {
namespace {

/// Of each point of a face (physics/boundary_kernels.h).
constexpr std::size_t solid_records = MATERIAL_ROWS(GENERAL), boundary_records = solid_records + 1;

/// The elements that meet at the bottom of a layer: those below, and in the same order those above.
std::array<std::vector<int>, 2> facing_elements(const Discretization& problem, int layer) {
  using Corners = std::array<Vertex, 4>;
  const auto corners_from = [&](int element, int first) {
    const auto& corners = problem.mesh.element(element).corners;
    return Corners{corners[first], corners[first + 1], corners[first + 2], corners[first + 3]};
  };
  std::map<Corners, int> tops;
  for (const int element : problem.model.layers[layer + 1].elements) tops.emplace(corners_from(element, 4), element);
  std::array<std::vector<int>, 2> sides;
  for (const int element : problem.model.layers[layer].elements) {
    const auto below = tops.find(corners_from(element, 0));
    if (below == tops.end()) continue;  // inside a doubling layer
    sides[0].push_back(below->second);
    sides[1].push_back(element);
  }
  return sides;
}

/// The first of an element's points on its top if it `is_lower`, or else on its bottom.
int face_start(const Mesh& mesh, int element, bool is_lower) {
  return is_lower ? mesh.layer_of(element).points() - 25 : 0;
}

void add_solid_side(const Discretization& problem, const RelaxationFilter& filter, int element, bool is_lower,
                    float sign, std::span<Float4> face) {
  const std::array<SolidPoint, 125> points = solid_points(problem, filter.band(), element);
  for (std::size_t line = 0; line < 25; ++line) {
    const int index = face_start(problem.mesh, element, is_lower) + static_cast<int>(line);
    const SolidPoint& point = points[index];
    auto rows = material_rows(problem, element, index, point, GENERAL);
    rows.back().w = static_cast<float>(point.defect * filter.factor_for(filter.band().moduli(point.loss).shares));
    for (std::size_t r = 0; r < solid_records; ++r) {
      Float4& sum = face[line * boundary_records + r];
      sum = {sum.x + sign * rows[r].x, sum.y + sign * rows[r].y, sum.z + sign * rows[r].z, sum.w + sign * rows[r].w};
    }
  }
}

void add_fluid_side(const Discretization& problem, int element, bool is_lower, std::span<Float4> face) {
  const Layer& layer = problem.mesh.layer_of(element);
  const double gravity =
      problem.physics.gravity ? problem.earth.reference().gravity(is_lower ? layer.top : layer.bottom) : 0;
  const std::array<FluidPoint, 125> points = fluid_points(problem, element);
  for (std::size_t line = 0; line < 25; ++line) {
    const FluidPoint& point = points[face_start(problem.mesh, element, is_lower) + line];
    face[line * boundary_records + solid_records] =
        record_of(point.hydrostatic, point.mobility, point.hydrostatic * gravity);
  }
}

/// Adds what one side's inertia does as the face rises, times `unit`.
void add_side_inertia(const Discretization& problem, int element, bool is_lower, std::span<const float> inertia,
                      double unit, std::array<float, 25>& sums) {
  const Mesh& mesh = problem.mesh;
  const bool is_fluid = mesh.layer_of(element).fluid;
  const auto fluid = is_fluid ? fluid_points(problem, element) : std::array<FluidPoint, 125>{};
  for (int line = 0; line < 25; ++line) {
    const int p = face_start(mesh, element, is_lower) + line;
    const double mass = is_fluid ? -fluid[p].mass : problem.model.points(mesh, element)[p].density;
    sums[line] += static_cast<float>((is_lower ? unit : -unit) * mass * inertia[mesh.points(element)[p]]);
  }
}

}  // namespace

std::vector<int> discontinuities(const Lattice& lattice, const RadialModel& reference) {
  const std::vector<Layer>& layers = lattice.layers();
  std::vector<int> found;
  for (int i = 0; i + 1 < static_cast<int>(layers.size()) && layers[i].kind == LayerKind::spherical; ++i) {
    const bool is_in_fluid = layers[i].fluid && layers[i + 1].fluid;
    const double radius = layers[i].bottom;
    if (!is_in_fluid && reference.shell_at(radius + 1e-6) != reference.shell_at(radius - 1e-6)) found.push_back(i);
  }
  return found;
}

BoundaryProducts::BoundaryProducts(Device& device, const Discretization& problem, const RelaxationFilter& filter)
    : device_(device),
      problem_(problem),
      is_filtered_(problem.physics.attenuation == Attenuation::full ? 1 : 0),
      remainder_(static_cast<float>(filter.remainder())) {
  const Mesh& mesh = problem.mesh;
  for (const int layer : discontinuities(mesh.lattice, problem.earth.reference())) {
    const std::array<std::vector<int>, 2> sides = facing_elements(problem, layer);
    const std::size_t faces = sides[0].size();
    if (faces == 0) continue;
    const int fluid_side = mesh.layer_of(sides[0][0]).fluid ? 1 : mesh.layer_of(sides[1][0]).fluid ? -1 : 0;
    std::vector<Float4> media(faces * 25 * boundary_records);
    parallel_for(faces, [&](std::size_t f) {
      const std::span face = std::span(media).subspan(f * 25 * boundary_records, 25 * boundary_records);
      for (const bool is_lower : {true, false}) {
        const int element = sides[is_lower ? 0 : 1][f];
        mesh.layer_of(element).fluid
            ? add_fluid_side(problem, element, is_lower, face)
            : add_solid_side(problem, filter, element, is_lower, is_lower || fluid_side != 0 ? 1 : -1, face);
      }
    });
    boundaries_.push_back({{device, problem, sides[0]},
                           {device, problem, sides[1]},
                           fluid_side,
                           {device, media, "media of the boundaries"},
                           {device, 25 * faces, "boundary kernels"}});
  }
}

void BoundaryProducts::clear() {
  for (Boundary& boundary : boundaries_) boundary.sums.zero();
}

void BoundaryProducts::add_slipping(Boundary& boundary, bool of_acceleration, const DeviceBuffer<Float4>& adjoint,
                                    const DeviceBuffer<Float4>& filtered, const ForwardFrame& frame) {
  const ElementGroup& fluid = boundary.fluid_side > 0 ? boundary.lower : boundary.upper;
  const ElementGroup& solid = boundary.fluid_side > 0 ? boundary.upper : boundary.lower;
  device_.launch(kernels::adjoint, "sum_slipping_boundary", fluid.lines(), boundary.fluid_side, of_acceleration ? 1 : 0,
                 is_filtered_, remainder_, fluid.levels, fluid.basis, fluid.points, fluid.shapes, solid.levels,
                 solid.basis, solid.points, solid.shapes, boundary.media, frame.field, adjoint, filtered,
                 boundary.sums);
}

void BoundaryProducts::add_strains(const DeviceBuffer<Float4>& adjoint, const DeviceBuffer<Float4>& filtered,
                                   const ForwardFrame& frame) {
  for (Boundary& boundary : boundaries_) {
    if (boundary.fluid_side != 0) {
      add_slipping(boundary, false, adjoint, filtered, frame);
      continue;
    }
    const ElementGroup &lower = boundary.lower, &upper = boundary.upper;
    device_.launch(kernels::adjoint, "sum_welded_boundary", lower.lines(), is_filtered_, remainder_, lower.levels,
                   lower.basis, lower.points, lower.shapes, upper.levels, upper.basis, upper.points, upper.shapes,
                   boundary.media, frame.field, adjoint, filtered, boundary.sums);
  }
}

void BoundaryProducts::add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame) {
  for (Boundary& boundary : boundaries_) {
    if (boundary.fluid_side != 0) add_slipping(boundary, true, adjoint_acceleration, adjoint_acceleration, frame);
  }
}

void BoundaryProducts::archive(StateArchive& state) {
  std::vector<ElementRows> rows;
  rows.reserve(boundaries_.size());
  for (Boundary& boundary : boundaries_) rows.push_back(rows_in(boundary.sums, boundary.upper.elements));
  state.elements("boundary products", rows);
}

std::vector<BoundarySensitivity> BoundaryProducts::sensitivity(std::span<const float> inertia, double unit) const {
  std::vector<BoundarySensitivity> faces;
  for (const Boundary& boundary : boundaries_) {
    const LargeVector<float> sums = boundary.sums.downloaded();
    const std::size_t first = faces.size();
    faces.resize(first + boundary.upper.elements.size());
    parallel_for(boundary.upper.elements.size(), [&](std::size_t f) {
      BoundarySensitivity& face = faces[first + f];
      face.element = boundary.upper.elements[f];
      for (std::size_t line = 0; line < 25; ++line) face.height[line] = static_cast<float>(-unit * sums[25 * f + line]);
      add_side_inertia(problem_, boundary.lower.elements[f], true, inertia, -unit, face.height);
      add_side_inertia(problem_, face.element, false, inertia, -unit, face.height);
    });
  }
  std::sort(faces.begin(), faces.end(), [](const auto& a, const auto& b) { return a.element < b.element; });
  return faces;
}

}  // namespace lehmann
