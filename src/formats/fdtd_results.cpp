#include "formats/fdtd_results.hpp"

#include <fmt/format.h>

#include "formats/fdtd_case.hpp"

namespace lehmann {
namespace {

constexpr int fdtd_results_version = 1;

const char* unit_of(fdtd::Field field) { return fdtd::is_velocity(field) ? "m/s" : "Pa"; }

/// VTKHDF 1.0, as an image whose arrays are links to the volumes. VTK's first axis is the fastest, and so points along
/// our z. Every value stands at its cell's centre.
hdf5::Group describe_image(const hdf5::Group& root, const fdtd::Model& model) {
  const hdf5::Group image = root.create_group("VTKHDF");
  const auto [nx, ny, nz] = model.cells;
  image.set_integers("Version", std::array<std::int64_t, 2>{1, 0});
  image.set_text("Type", "ImageData");
  image.set_integers("WholeExtent", std::array<std::int64_t, 6>{0, nz - 1, 0, ny - 1, 0, nx - 1});
  image.set_numbers("Origin", std::array<double, 3>{});
  image.set_numbers("Spacing", std::array{model.spacing, model.spacing, model.spacing});
  image.set_numbers("Direction", std::array<double, 9>{0, 0, 1, 0, 1, 0, 1, 0, 0});
  return image.create_group("PointData");
}

void describe_run(const hdf5::Group& root, const fdtd::Plan& plan, const FdtdRecord& record) {
  root.set_text("format", "Lehmann finite differences");
  root.set_integer("version", fdtd_results_version);
  root.set_number("spacing_m", plan.problem.model.spacing);
  root.set_number("time_step_s", plan.problem.time_step);
  root.set_integer("steps", plan.problem.steps);
  root.set_text("device", record.device);
  root.set_integer("ranks", plan.ranks.size());
  root.set_number("device_bytes", record.device_bytes);
  root.set_number("loop_seconds", record.loop_seconds);
}

template <class Real>
void write_sensors(const hdf5::Group& root, const fdtd::Problem& problem,
                   const std::vector<LargeVector<Real>>& traces) {
  const fdtd::Recording& recording = problem.recording;
  const hdf5::Group group = root.create_group("sensors");
  const std::vector<double> times = problem.times_of(problem.sensor_steps());
  group.write("time", times).set_text("units", "s");
  std::vector<std::int32_t> cells;
  for (const fdtd::Index& cell : recording.sensors) cells.append_range(cell);
  group.write("cell_ijk", cells, {recording.sensors.size(), 3}).set_text("units", "cells");
  for (std::size_t n = 0; n < traces.size(); ++n) {
    const fdtd::Field field = recording.sensor_fields[n];
    group.write(fdtd_field_name(field), traces[n], {recording.sensors.size(), times.size()})
        .set_text("units", unit_of(field));
  }
}

template <class Real>
void write_snapshots(const hdf5::Group& root, const fdtd::Problem& problem, const LargeVector<Real>& planes) {
  const hdf5::Group group = root.create_group("snapshots");
  const std::vector<double> times = problem.times_of(problem.snapshot_steps());
  const std::size_t nx = problem.model.cells[0], ny = problem.model.cells[1];
  group.write("time", times).set_text("units", "s");
  group.write("V", planes, {times.size(), nx, ny}).set_text("units", "Pa");
}

/// On the root, whose own slab is given.
template <class Real>
hdf5::Dataset write_slabs(const hdf5::Group& group, const std::string& name, const fdtd::Plan& plan,
                          const fdtd::Volume<Real>& own) {
  const fdtd::Model& model = plan.problem.model;
  hdf5::Dataset volume = group.create_dataset(name, hdf5::type_of<Real>(), {model.cells.begin(), model.cells.end()});
  volume.write_rows(0, own.values);
  for (int rank = 1; rank < plan.ranks.size(); ++rank) {
    const std::vector<std::byte> bytes = plan.ranks.receive(rank);
    volume.write_rows(model.slab(rank, plan.ranks.size()).first[0],
                      std::span(reinterpret_cast<const Real*>(bytes.data()), bytes.size() / sizeof(Real)));
  }
  return volume;
}

}  // namespace

FdtdResultFile::FdtdResultFile(const std::filesystem::path& path, const Communicator& ranks) {
  if (!ranks.is_root()) return;
  if (std::filesystem::is_directory(path)) throw InputError({path.string()}, "is a folder", "the name of a file");
  try {
    file_.emplace(path);
  } catch (const std::runtime_error& failure) {
    throw InputError({}, failure.what());
  }
}

template <class Real>
void FdtdResultFile::write(const fdtd::Plan& plan, fdtd::Simulation<Real>& simulation, const FdtdRecord& record,
                           bool with_last_fields) {
  const fdtd::Problem& problem = plan.problem;
  const std::vector<LargeVector<Real>> traces = simulation.take_traces();
  const LargeVector<Real> snapshots = simulation.take_snapshots();
  std::optional<hdf5::Group> image;
  if (file_) {
    describe_run(file_->root(), plan, record);
    write_sensors(file_->root(), problem, traces);
    if (problem.recording.snapshot_interval > 0) write_snapshots(file_->root(), problem, snapshots);
    image = describe_image(file_->root(), problem.model);
  }

  fdtd::Volume<Real> slab(plan.layout.slab);
  const auto write_volumes = [&](const std::string& kind, fdtd::Statistic statistic, const auto& fields) {
    const std::optional<hdf5::Group> group = file_ ? std::optional(file_->root().create_group(kind)) : std::nullopt;
    for (const fdtd::Field field : fields) {
      simulation.read(statistic, field, slab);
      if (group) {
        const std::string& name = fdtd_field_name(field);
        write_slabs(*group, name, plan, slab).set_text("units", unit_of(field));
        image->link(fmt::format("{}_{}", kind, name), fmt::format("/{}/{}", kind, name));
      } else {
        plan.ranks.send(0, std::as_bytes(std::span(slab.values)));
      }
    }
  };
  if (problem.recording.keeps_rms) write_volumes("rms", fdtd::Statistic::rms, problem.recording.map_fields);
  if (problem.recording.keeps_peaks) write_volumes("peak", fdtd::Statistic::peak, problem.recording.map_fields);
  if (with_last_fields) write_volumes("final", fdtd::Statistic::last, fdtd::all_fields);
  if (file_) file_->commit();
}

template void FdtdResultFile::write(const fdtd::Plan&, fdtd::Simulation<float>&, const FdtdRecord&, bool);
template void FdtdResultFile::write(const fdtd::Plan&, fdtd::Simulation<double>&, const FdtdRecord&, bool);

}  // namespace lehmann
