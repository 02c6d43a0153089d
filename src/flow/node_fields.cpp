#include "flow/node_fields.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace lehmann::flow {
namespace {

/// By node: the sums of the elements' viscosities at each height, those of their pressures, and the number of cells.
std::vector<double> sum_element_values(const ShellMesh& mesh, Stokes& stokes) {
  const std::size_t layers = mesh.layers(), rows = mesh.radial().rows(), width = 2 * rows + 1;
  const std::vector<float> viscosity = stokes.viscosity().values().download();
  const std::vector<float> pressure = stokes.state(0).download(stokes.pressure_start(), 4 * layers * mesh.cells());
  std::vector<double> sums(mesh.nodes() * width);
  for (std::size_t point = 0; point < mesh.surface().points().size(); ++point) {
    double* sum = &sums[mesh.surface().points()[point].node * width];
    const int xi = static_cast<int>(point % 3) - 1, eta = static_cast<int>(point / 3 % 3) - 1;
    for (int level = 0; level < 3; ++level) {
      for (std::size_t k = 0; k < layers; ++k) {
        const float* modes = &pressure[point / 9 * 4 * layers + k];
        sum[2 * k + level] += viscosity[(3 * point + level) * layers + k];
        sum[rows + 2 * k + level] +=
            modes[0] + xi * modes[layers] + eta * modes[2 * layers] + (level - 1) * modes[3 * layers];
      }
    }
    ++sum[2 * rows];
  }
  sum_shared(mesh.ranks(), mesh.surface().neighbours(), sums, static_cast<int>(width));
  return sums;
}

}  // namespace

NodeFields node_fields(Convection& convection) {
  const ShellMesh& mesh = convection.mesh();
  const RadialGrid& radial = mesh.radial();
  const std::size_t rows = radial.rows(), stride = radial.stride(), count = mesh.nodes() * rows;
  const std::vector<float> velocity = convection.stokes().velocity().download();
  const std::vector<float> temperature = convection.heat().temperature().download();
  const std::vector<double> sums = sum_element_values(mesh, convection.stokes());
  NodeFields fields;
  for (auto* vectors : {&fields.positions, &fields.velocity}) vectors->resize(3 * count);
  for (auto* scalars : {&fields.temperature, &fields.viscosity, &fields.pressure}) scalars->resize(count);
  parallel_for(mesh.nodes(), [&](std::size_t node) {
    const Mat3& axes = mesh.surface().nodes()[node].axes;
    const double* sum = &sums[node * (2 * rows + 1)];
    for (std::size_t height = 0; height < rows; ++height) {
      const std::size_t row = radial.row_at_height(static_cast<int>(height)), at = node * rows + height;
      const float* u = &velocity[3 * node * stride + row];
      for (int j = 0; j < 3; ++j) {
        fields.positions[3 * at + j] = radial.radii()[row] * axes[2][j];
        fields.velocity[3 * at + j] = u[0] * axes[0][j] + u[stride] * axes[1][j] + u[2 * stride] * axes[2][j];
      }
      const double elements = sum[2 * rows] * (height % 2 == 0 && height % (rows - 1) != 0 ? 2 : 1);
      fields.temperature[at] = temperature[node * stride + row];
      fields.viscosity[at] = sum[height] / elements;
      fields.pressure[at] = sum[rows + height] / elements;
    }
  });
  return fields;
}

void set_temperature(Convection& convection, std::span<const float> values) {
  const RadialGrid& radial = convection.mesh().radial();
  std::vector<float> lines(convection.mesh().field_size(1));
  for (std::size_t at = 0; at < values.size(); ++at) {
    lines.at(at / radial.rows() * radial.stride() + radial.row_at_height(static_cast<int>(at % radial.rows()))) =
        values[at];
  }
  convection.heat().set_temperature(lines);
}

std::vector<double> temperature_anomalies(Convection& convection, std::span<const Vec3> directions) {
  const Surface& surface = convection.mesh().surface();
  const std::size_t rows = convection.mesh().radial().rows(), stride = convection.mesh().radial().stride();
  const std::vector<double> means = convection.mesh().lateral_means(convection.heat().temperature());
  const std::vector<float> temperature = convection.heat().temperature().download();
  std::vector<double> anomalies(directions.size() * rows);
  parallel_for(directions.size(), [&](std::size_t i) {
    const std::optional<CellPoint> point = surface.grid().find(directions[i]);
    if (!point || !std::binary_search(surface.cells().begin(), surface.cells().end(), point->cell)) return;
    for (int q = 0; q < 9; ++q) {
      const float* line = &temperature[surface.points()[9 * surface.own_cell(point->cell) + q].node * stride];
      for (std::size_t row = 0; row < rows; ++row)
        anomalies[i * rows + row] += point->shape(q) * (line[row] - means[row]);
    }
  });
  surface.ranks().sum(anomalies);
  return anomalies;
}

}  // namespace lehmann::flow
