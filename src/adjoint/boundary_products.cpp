#include "adjoint/boundary_products.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "wave/point_media.hpp"

namespace lehmann {
namespace {

/// Of each point of a face (physics/boundary_kernels.h).
constexpr std::size_t solid_records = MATERIAL_ROWS(GENERAL), boundary_records = solid_records + 1, strain_records = 6;

/// This rank's elements that touch the bottom of a layer with a whole face.
struct BoundaryFaces {
  std::vector<int> upper;        ///< Element f is above face f.
  std::vector<int> lower;        ///< By ascending face.
  std::vector<int> lower_faces;  ///< Of each of those.
  std::map<int, int> by_middle;  ///< The face that has this point in its middle.
  std::size_t count = 0;
};

BoundaryFaces faces_under(const Discretization& problem, int layer) {
  using Corners = std::array<Vertex, 4>;
  const Mesh& mesh = problem.mesh;
  BoundaryFaces faces;
  std::map<Corners, int> numbers;
  std::map<int, int> lower;
  for (const int below : {0, 1}) {
    for (const int element : problem.model.layers[layer + below].elements) {
      Corners corners;
      std::copy_n(&mesh.element(element).corners[4UL * below], 4, corners.begin());
      if (std::ranges::any_of(corners, [&](Vertex v) { return v.level != 2 * layer + 2; })) continue;
      const int face = numbers.try_emplace(corners, static_cast<int>(numbers.size())).first->second;
      if (below == 0) faces.upper.push_back(element);
      if (below == 1) lower[face] = element;
      faces.by_middle[(below == 1 ? mesh.points(element).last(25) : mesh.points(element))[12]] = face;
    }
  }
  for (const auto& [face, element] : lower) faces.lower_faces.push_back(face), faces.lower.push_back(element);
  faces.count = numbers.size();
  return faces;
}

/// The ranks that have the other side of some faces, with `width` numbers in a row for each of those.
std::vector<Neighbour> face_neighbours(const Mesh& mesh, const BoundaryFaces& faces, int width) {
  std::vector<Neighbour> neighbours;
  for (const Neighbour& neighbour : mesh.neighbours) {
    Neighbour sharing{neighbour.rank};
    for (const int point : neighbour.points) {
      const auto found = faces.by_middle.find(point);
      if (found == faces.by_middle.end()) continue;
      for (int i = 0; i < width; ++i) sharing.points.push_back(found->second * width + i);
    }
    if (!sharing.points.empty()) neighbours.push_back(std::move(sharing));
  }
  return neighbours;
}

/// The first of an element's points on its top if it `is_lower`, or else on its bottom.
int face_start(const Mesh& mesh, int element, bool is_lower) {
  return is_lower ? mesh.layer_of(element).points() - 25 : 0;
}

void add_record(double sign, Float4 record, std::span<double> records, std::size_t index) {
  const std::array parts{record.x, record.y, record.z, record.w};
  for (std::size_t c = 0; c < 4; ++c) records[4 * index + c] += sign * parts[c];
}

/// Between two solids it adds to their contrast, which has that of the density in its last record.
void add_solid_side(const Discretization& problem, const RelaxationFilter& filter, int element, bool is_lower,
                    bool is_welded, std::span<double> face) {
  const double sign = is_welded && !is_lower ? -1 : 1;
  const std::array<SolidPoint, 125> points = solid_points(problem, filter.band(), element);
  for (std::size_t line = 0; line < 25; ++line) {
    const int index = face_start(problem.mesh, element, is_lower) + static_cast<int>(line);
    const SolidPoint& point = points[index];
    auto rows = material_rows(problem, element, index, point, GENERAL);
    rows.back().w = static_cast<float>(point.defect * filter.factor_for(filter.band().moduli(point.loss).shares));
    for (std::size_t r = 0; r < solid_records; ++r) add_record(sign, rows[r], face, line * boundary_records + r);
    if (!is_welded) continue;
    const double density = problem.model.points(problem.mesh, element)[index].density;
    add_record(sign, record_of(density), face, line * boundary_records + solid_records);
  }
}

void add_fluid_side(const Discretization& problem, int element, bool is_lower, std::span<double> face) {
  const Layer& layer = problem.mesh.layer_of(element);
  const double gravity =
      problem.physics.gravity ? problem.earth.reference().gravity(is_lower ? layer.top : layer.bottom) : 0;
  const std::array<FluidPoint, 125> points = fluid_points(problem, element);
  for (std::size_t line = 0; line < 25; ++line) {
    const FluidPoint& point = points[face_start(problem.mesh, element, is_lower) + line];
    add_record(1, record_of(point.hydrostatic, point.mobility, point.hydrostatic * gravity), face,
               line * boundary_records + solid_records);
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

BoundaryProducts::BoundaryProducts(Device& device, const Discretization& problem, const RelaxationFilter& filter,
                                   const Communicator& ranks)
    : device_(device),
      problem_(problem),
      is_filtered_(problem.physics.attenuation == Attenuation::full ? 1 : 0),
      remainder_(static_cast<float>(filter.remainder())) {
  for (const int layer : discontinuities(problem.mesh.lattice, problem.earth.reference())) {
    add_boundary(layer, filter, ranks);
  }
}

void BoundaryProducts::add_boundary(int layer, const RelaxationFilter& filter, const Communicator& ranks) {
  const Mesh& mesh = problem_.mesh;
  const BoundaryFaces faces = faces_under(problem_, layer);
  Boundary& boundary = boundaries_.emplace_back();
  boundary.fluid_side = mesh.lattice.layers()[layer + 1].fluid ? 1 : mesh.lattice.layers()[layer].fluid ? -1 : 0;
  const bool is_welded = boundary.fluid_side == 0;

  constexpr std::size_t width = boundary_records * 4 * 25;
  std::vector<double> media(faces.count * width);
  const auto add_side = [&](int element, bool is_lower, std::size_t face) {
    const std::span own = std::span(media).subspan(face * width, width);
    mesh.layer_of(element).fluid ? add_fluid_side(problem_, element, is_lower, own)
                                 : add_solid_side(problem_, filter, element, is_lower, is_welded, own);
  };
  parallel_for(faces.upper.size(), [&](std::size_t i) { add_side(faces.upper[i], false, i); });
  parallel_for(faces.lower.size(), [&](std::size_t i) { add_side(faces.lower[i], true, faces.lower_faces[i]); });
  sum_shared(ranks, face_neighbours(mesh, faces, 1), media, width);
  std::vector<Float4> records(media.size() / 4);
  for (std::size_t r = 0; r < records.size(); ++r) {
    records[r] = record_of(media[4 * r], media[4 * r + 1], media[4 * r + 2], media[4 * r + 3]);
    if (is_welded && r % boundary_records == solid_records) boundary.density_jumps.push_back(records[r].x);
  }

  if (!faces.lower.empty()) boundary.lower.emplace(device_, problem_, faces.lower);
  if (!faces.upper.empty()) boundary.upper.emplace(device_, problem_, faces.upper);
  boundary.media = {device_, records, "media of the boundaries"};
  boundary.sums = {device_, 25 * faces.upper.size(), "boundary kernels"};
  if (!is_welded) return;
  boundary.lower_faces = {device_, faces.lower_faces, "boundary faces"};
  boundary.lower_strains = {device_, 25 * strain_records * faces.count, "boundary strains"};
  boundary.halo = std::make_unique<HaloExchange>(device_, ranks, face_neighbours(mesh, faces, 25 * strain_records));
}

void BoundaryProducts::clear() {
  for (Boundary& boundary : boundaries_) boundary.sums.zero();
}

void BoundaryProducts::add_slipping(Boundary& boundary, bool of_acceleration, const DeviceBuffer<Float4>& adjoint,
                                    const DeviceBuffer<Float4>& filtered, const ForwardFrame& frame) {
  if (!boundary.upper || !boundary.lower) return;
  const ElementGroup& fluid = boundary.fluid_side > 0 ? *boundary.lower : *boundary.upper;
  const ElementGroup& solid = boundary.fluid_side > 0 ? *boundary.upper : *boundary.lower;
  device_.launch(kernels::adjoint, "sum_slipping_boundary", fluid.lines(), boundary.fluid_side, of_acceleration ? 1 : 0,
                 is_filtered_, remainder_, fluid.levels, fluid.basis, fluid.points, fluid.shapes, solid.levels,
                 solid.basis, solid.points, solid.shapes, boundary.media, frame.field, adjoint, filtered,
                 boundary.sums);
}

void BoundaryProducts::add_welded(Boundary& boundary, const DeviceBuffer<Float4>& adjoint,
                                  const DeviceBuffer<Float4>& filtered, const ForwardFrame& frame) {
  boundary.lower_strains.zero();
  if (const auto& lower = boundary.lower) {
    device_.launch(kernels::adjoint, "store_lower_strains", lower->lines(), is_filtered_, remainder_, lower->levels,
                   lower->basis, lower->points, lower->shapes, boundary.lower_faces, frame.field, adjoint, filtered,
                   boundary.lower_strains);
  }
  boundary.halo->start(boundary.lower_strains);
  boundary.halo->finish(boundary.lower_strains);
  if (const auto& upper = boundary.upper) {
    device_.launch(kernels::adjoint, "sum_welded_boundary", upper->lines(), is_filtered_, remainder_, upper->levels,
                   upper->basis, upper->points, upper->shapes, boundary.lower_strains, boundary.media, frame.field,
                   adjoint, filtered, boundary.sums);
  }
}

void BoundaryProducts::add_strains(const DeviceBuffer<Float4>& adjoint, const DeviceBuffer<Float4>& filtered,
                                   const ForwardFrame& frame) {
  for (Boundary& boundary : boundaries_) {
    boundary.fluid_side == 0 ? add_welded(boundary, adjoint, filtered, frame)
                             : add_slipping(boundary, false, adjoint, filtered, frame);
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
  for (Boundary& boundary : boundaries_) {
    if (boundary.upper) rows.push_back(rows_in(boundary.sums, boundary.upper->elements));
  }
  state.elements("boundary products", rows);
}

std::vector<BoundarySensitivity> BoundaryProducts::sensitivity(std::span<const float> inertia, double unit) const {
  std::vector<BoundarySensitivity> faces;
  for (const Boundary& boundary : boundaries_) {
    if (!boundary.upper) continue;
    const LargeVector<float> sums = boundary.sums.downloaded();
    const std::size_t first = faces.size();
    faces.resize(first + boundary.upper->elements.size());
    parallel_for(boundary.upper->elements.size(), [&](std::size_t f) {
      BoundarySensitivity& face = faces[first + f];
      face.element = boundary.upper->elements[f];
      for (std::size_t line = 0; line < 25; ++line) face.height[line] = static_cast<float>(-unit * sums[25 * f + line]);
      if (boundary.fluid_side != 0) {
        add_side_inertia(problem_, boundary.lower->elements[f], true, inertia, -unit, face.height);
        add_side_inertia(problem_, face.element, false, inertia, -unit, face.height);
        return;
      }
      for (std::size_t line = 0; line < 25; ++line) {
        face.height[line] -= static_cast<float>(unit * boundary.density_jumps[25 * f + line] *
                                                inertia[problem_.mesh.points(face.element)[line]]);
      }
    });
  }
  std::ranges::sort(faces, [](const auto& a, const auto& b) { return a.element < b.element; });
  return faces;
}

}  // namespace lehmann
