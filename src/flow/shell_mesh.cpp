#include "flow/shell_mesh.hpp"

#include <cmath>
#include <numeric>

namespace lehmann::flow {
namespace {

void put_matrix(const Mat3& matrix, float* place) {
  for (int i = 0; i < 9; ++i) place[i] = static_cast<float>(matrix[i / 3][i % 3]);
}

std::vector<float> records_of_nodes(const Surface& surface) {
  std::vector<float> records(surface.nodes().size() * node_record);
  float* record = records.data();
  for (const SurfaceNode& node : surface.nodes()) {
    put_matrix(node.axes, record + node_axes);
    for (int c = 0; c < 3; ++c) record[node_freedom + c] = c < 2 && node.on_wall[c] ? 0 : 1;
    record[node_ownership] = node.is_owned ? 1 : 0;
    record[node_area] = static_cast<float>(node.area);
    record += node_record;
  }
  return records;
}

std::vector<float> records_of_points(const Surface& surface) {
  std::vector<float> records(surface.points().size() * point_record);
  float* record = records.data();
  for (const SurfacePoint& point : surface.points()) {
    put_matrix(point.duals, record + point_duals);
    record[point_area] = static_cast<float>(point.area);
    record += point_record;
  }
  return records;
}

std::vector<float> tables_of_layers(const RadialGrid& radial) {
  const int layers = radial.layers();
  std::vector<float> tables(static_cast<std::size_t>(layer_tables) * layers);
  for (int k = 0; k < layers; ++k) {
    for (int level = 0; level < 3; ++level) {
      tables[(layer_inverse_radius + level) * layers + k] = 1 / radial.radii()[radial.row(k, level)];
      tables[(layer_weight + level) * layers + k] = radial.weight(k, level);
    }
    tables[layer_stretch * layers + k] = 2 / (radial.bounds()[k + 1] - radial.bounds()[k]);
  }
  return tables;
}

/// The shared Float4s of a field with so many of them on each node.
std::vector<Neighbour> shared_lines(std::span<const Neighbour> neighbours, int width) {
  std::vector<Neighbour> result;
  for (const Neighbour& neighbour : neighbours) {
    std::vector<int>& points = result.emplace_back(Neighbour{neighbour.rank}).points;
    for (const int node : neighbour.points) {
      for (int i = 0; i < width; ++i) points.push_back(node * width + i);
    }
  }
  return result;
}

}  // namespace

std::vector<float> as_lines(std::initializer_list<std::span<const double>> rows, int stride) {
  std::vector<float> lines;
  for (const std::span<const double> line : rows) {
    lines.append_range(line);
    lines.resize(lines.size() + stride - line.size());
  }
  return lines;
}

std::shared_ptr<ShellMesh::Common> ShellMesh::make_common(const Problem& problem, Device& device,
                                                          const Surface& surface) {
  const RadialGrid radial(problem.domain, problem.rheology);
  std::vector<double> horizontal(radial.rows(), 1), vertical = horizontal;
  horizontal[0] = problem.bottom.velocity ? 0 : 1;
  horizontal[radial.top_row()] = problem.top.velocity ? 0 : 1;
  vertical[0] = vertical[radial.top_row()] = 0;
  return std::make_shared<Common>(
      Common{radial,
             {device, tables_of_layers(radial), "layers"},
             {device, as_lines({horizontal, horizontal, vertical}, radial.stride()), "rows"},
             {device, 0, "elements' forces"},
             {device, 2 * surface.nodes().size(), "boundary values"},
             {device, surface.ranks()}});
}

ShellMesh::ShellMesh(const Problem& problem, Device& device, const Communicator& ranks)
    : ShellMesh(problem, device, Surface(SurfaceGrid(problem.domain), ranks)) {}

ShellMesh::ShellMesh(const Problem& problem, Device& device, const Surface& surface)
    : ShellMesh(device, surface, make_common(problem, device, surface)) {}

ShellMesh::ShellMesh(Device& device, Surface surface, std::shared_ptr<Common> common)
    : device_(device),
      surface_(std::move(surface)),
      common_(std::move(common)),
      nodes_(device, records_of_nodes(surface_), "surface nodes"),
      points_(device, records_of_points(surface_), "surface cells") {
  const std::size_t room = std::size_t{27} * cells() * share_stride(layers());
  if (shares().size() < room) common_->shares = {device, room, "elements' forces"};
  std::vector<int> cell_nodes, starts(nodes() + 1), sharers(surface_.points().size());
  for (const SurfacePoint& point : surface_.points()) cell_nodes.push_back(point.node), ++starts[point.node];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (int point = 9 * cells() - 1; point >= 0; --point) sharers[--starts[cell_nodes[point]]] = point;
  cell_nodes_ = {device, cell_nodes, "surface cells"};
  sharer_starts_ = {device, starts, "surface nodes"};
  sharers_ = {device, sharers, "surface nodes"};
}

std::unique_ptr<ShellMesh> ShellMesh::coarser() const {
  std::optional<Surface> surface = surface_.coarser();
  return std::unique_ptr<ShellMesh>(surface ? new ShellMesh(device_, std::move(*surface), common_) : nullptr);
}

double ShellMesh::volume() const {
  return surface_.area() * std::accumulate(radial().weights().begin(), radial().weights().end(), 0.0);
}

std::vector<double> ShellMesh::lateral_means(const Array& field) const {
  std::vector<double> means = sum_by_row("sum_scalar", 1, 1, field);
  for (double& mean : means) mean /= surface_.area();
  return means;
}

double ShellMesh::radial_mean(std::span<const double> lateral_means) const {
  return std::inner_product(lateral_means.begin(), lateral_means.end(), radial().weights().begin(), 0.0) *
         surface_.area() / volume();
}

double ShellMesh::root_mean_square(const Array& vectors) const {
  return std::sqrt(radial_mean(sum_by_row("sum_products", 1, 1, vectors, vectors)) / surface_.area());
}

void ShellMesh::assemble(int components, Array& field) {
  device_.launch(kernels::flow_vectors, "gather_shares", nodes() * components * radial().rows(), layers(), components,
                 sharer_starts_, sharers_, shares(), field);
  sum_over_ranks(components, field);
}

void ShellMesh::assemble_residual(float load_factor, const Array& load, Array& residual, bool keeps_reactions) {
  on_nodes(kernels::flow_stokes, "gather_residual", sharer_starts_, sharers_, shares(), free_rows(),
           int{keeps_reactions}, load_factor, load, residual);
  sum_over_ranks(3, residual);
}

void ShellMesh::assemble_stiffness(const Array& viscosity, Array& stiffness) {
  stiffness.buffer().zero();
  device_.launch(kernels::flow_multigrid, "gather_stiffness", 3 * nodes() * layers(), layers(), sharer_starts_,
                 sharers_, points_, common_->layer_tables, viscosity, stiffness);
  sum_over_ranks(3, stiffness);
}

void ShellMesh::sum_over_ranks(int components, Array& field) {
  if (surface_.neighbours().empty()) return;
  std::unique_ptr<HaloExchange>& halo = halos_[components / 3];
  if (!halo) {
    halo = std::make_unique<HaloExchange>(device_, ranks(),
                                          shared_lines(surface_.neighbours(), components * radial().stride() / 4));
  }
  halo->start(field.buffer());
  halo->finish(field.buffer());
}

void ShellMesh::set_row(Array& field, int components, int given, int row, std::span<const float> values) const {
  common_->row.upload(values);
  device_.launch(kernels::flow_vectors, "set_row", nodes() * given, layers(), components, given, row, common_->row,
                 field);
}

std::vector<double> ShellMesh::per_area(const Array& field, int components, int row) const {
  device_.launch(kernels::flow_vectors, "get_row", nodes(), layers(), components, row, field, common_->row);
  std::vector<double> values;
  for (const float sum : common_->row.download(0, nodes()))
    values.push_back(sum / (surface_.nodes()[values.size()].area * std::pow(radial().radii()[row], 2)));
  return values;
}

}  // namespace lehmann::flow
