#include "flow/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "io/hdf5.hpp"

namespace lehmann::flow {
namespace {

constexpr int checkpoint_version = 1;
constexpr std::size_t history_columns = 7;

/// Lines of a device's array, as a dataset with a row for each of the grid's nodes or cells.
struct StoredField {
  std::string name;
  Array& array;
  std::size_t start;
  bool is_on_cells;
  std::size_t lines, length, stride;  ///< For each node or cell; the file has nothing between its lines.
};

std::vector<StoredField> stored_fields(Convection& convection) {
  const RadialGrid& radial = convection.mesh().radial();
  const std::size_t layers = radial.layers(), rows = radial.rows(), stride = radial.stride();
  const std::size_t pressure_start = convection.stokes().pressure_start();
  std::vector<StoredField> fields{{"temperature", convection.heat().temperature(), 0, false, 1, rows, stride}};
  for (int age = 0; age < 2; ++age) {
    const std::string prefix = age == 0 ? "" : "earlier_";
    fields.push_back({prefix + "velocity", convection.stokes().state(age), 0, false, 3, rows, stride});
    fields.push_back({prefix + "pressure", convection.stokes().state(age), pressure_start, true, 4, layers, layers});
  }
  return fields;
}

/// What tells one mesh from another.
std::vector<double> mesh_outline(const Problem& problem) {
  std::vector<double> outline = RadialGrid(problem.domain, problem.rheology).bounds();
  outline.push_back(problem.domain.cap_cells);
  for (const auto& angles : problem.domain.angles) outline.append_range(angles);
  return outline;
}

/// The ranks own runs of the nodes and cells, in their order.
std::vector<float> owned_values(const ShellMesh& mesh, const StoredField& field) {
  const std::size_t count = field.is_on_cells ? mesh.cells() : mesh.nodes();
  const std::vector<float> all = field.array.download(field.start, count * field.lines * field.stride);
  std::vector<float> owned;
  for (std::size_t line = 0; line < count * field.lines; ++line) {
    if (!field.is_on_cells && !mesh.surface().nodes()[line / field.lines].is_owned) continue;
    owned.insert(owned.end(), &all[line * field.stride], &all[line * field.stride] + field.length);
  }
  return owned;
}

void read_field(const hdf5::Dataset& dataset, const ShellMesh& mesh, const StoredField& field) {
  std::vector<int> numbers = mesh.surface().cells();
  if (!field.is_on_cells) {
    numbers.clear();
    for (const SurfaceNode& node : mesh.surface().nodes()) numbers.push_back(node.number);
  }
  std::vector<float> all(numbers.size() * field.lines * field.stride);
  for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
    while (++end < numbers.size() && numbers[end] == numbers[end - 1] + 1) continue;
    const std::vector<float> run = dataset.read_rows<float>(numbers[first], end - first);
    if (run.size() != (end - first) * field.lines * field.length)
      throw InputError(fmt::format("the checkpoint's {} has the wrong shape", field.name));
    for (std::size_t line = 0; line < (end - first) * field.lines; ++line) {
      std::copy_n(&run[line * field.length], field.length, &all[(first * field.lines + line) * field.stride]);
    }
  }
  field.array.upload(all, field.start);
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, Convection& convection) {
  const ShellMesh& mesh = convection.mesh();
  const Communicator& ranks = mesh.ranks();
  if (!ranks.is_root()) {
    for (const StoredField& field : stored_fields(convection)) {
      const std::vector<float> values = owned_values(mesh, field);
      ranks.send(0, std::as_bytes(std::span(values)));
    }
    return;
  }
  hdf5::NewFile file(path, hdf5::Checksums::of_datasets);
  file.root().set_integer("flow_checkpoint_version", checkpoint_version);
  file.root().write("mesh", mesh_outline(convection.problem()));
  std::vector<double> history;
  for (const Statistics& s : convection.history()) {
    history.insert(history.end(), {s.time, s.vrms, s.mean_temperature, s.nusselt_top, s.nusselt_bottom,
                                   static_cast<double>(s.effort.iterations), static_cast<double>(s.effort.passes)});
  }
  file.root().write("history", history, {convection.history().size(), history_columns});
  for (const StoredField& field : stored_fields(convection)) {
    const SurfaceGrid& grid = mesh.surface().grid();
    const hdf5::Dataset dataset = file.root().create_dataset(
        field.name, hdf5::Type::float32,
        {field.is_on_cells ? grid.cells().size() : grid.directions().size(), field.lines, field.length});
    std::vector<float> values = owned_values(mesh, field);
    for (std::size_t rank = 0, row = 0; rank < static_cast<std::size_t>(ranks.size()); ++rank) {
      if (rank > 0) {
        const std::vector<std::byte> bytes = ranks.receive(static_cast<int>(rank));
        values.resize(bytes.size() / sizeof(float));
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(values.data()));
      }
      if (!values.empty()) dataset.write_rows(row, values);
      row += values.size() / (field.lines * field.length);
    }
  }
  file.commit();
}

std::vector<Statistics> read_history(const std::filesystem::path& path, const Problem& problem) {
  const hdf5::Group file = hdf5::open_file(path);
  if (!file.has_attribute("flow_checkpoint_version") || file.integer("flow_checkpoint_version") != checkpoint_version) {
    throw InputError({path.string()}, "this is not a checkpoint of mantle flow that this version reads",
                     fmt::format("one of format {}", checkpoint_version));
  }
  const std::vector<double> stored = file.dataset("mesh").read<double>(), asked = mesh_outline(problem);
  const auto agree = [](double a, double b) { return std::abs(a - b) < 1e-9; };
  if (!std::ranges::equal(stored, asked, agree)) {
    throw InputError({path.string()}, "this checkpoint has another mesh",
                     "the nodes, extent and viscosity layers of the run that wrote it");
  }
  const std::vector<double> table = file.dataset("history").read<double>();
  std::vector<Statistics> history;
  for (std::size_t step = 0; step < table.size() / history_columns; ++step) {
    const double* v = &table[step * history_columns];
    history.push_back(
        {static_cast<int>(step), v[0], v[1], v[2], v[3], v[4], {static_cast<int>(v[5]), static_cast<int>(v[6])}});
  }
  if (history.empty()) throw InputError({path.string()}, "this checkpoint has no steps");
  return history;
}

void resume_from(const std::filesystem::path& path, Convection& convection) {
  convection.resume(read_history(path, convection.problem()), [&] {
    const hdf5::Group file = hdf5::open_file(path);
    for (const StoredField& field : stored_fields(convection))
      read_field(file.dataset(field.name), convection.mesh(), field);
  });
}

}  // namespace lehmann::flow
