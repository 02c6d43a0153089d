#include "fdtd/simulation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace lehmann::fdtd {
namespace {

Device& with_room(Device& device, const Plan& plan, std::size_t value_bytes) {
  double bytes = 0;
  for (const MemoryUse& use : plan.memory(value_bytes)) bytes += use.bytes;
  if (const auto room = static_cast<double>(device.free_bytes()); bytes > room) {
    throw DeviceError(fmt::format("{} has {:.2f} GB free, and this rank's part of the grid needs {:.2f} GB",
                                  device.info().name, room / 1e9, bytes / 1e9));
  }
  return device;
}

std::vector<Index> snapshot_plane(const Problem& problem) {
  const auto [nx, ny, nz] = problem.model.cells;
  std::vector<Index> cells;
  if (problem.recording.snapshot_interval <= 0) return cells;
  Box{{0, 0, nz / 2}, {nx, ny, nz / 2 + 1}}.for_each([&](const Index& cell) { cells.push_back(cell); });
  return cells;
}

template <class Work>
void for_each_row(const Box& box, Work work) {
  if (box.cells() == 0) return;
  parallel_for(box.cells() / box.size(2), [&](std::size_t row) { work(box.cell_at(row * box.size(2))); }, 256);
}

}  // namespace

template <class Real>
Simulation<Real>::Simulation(Device& device, const Plan& plan)
    : plan_(plan),
      wavefield_(with_room(device, plan, sizeof(Real)), plan),
      snapshot_cells_(snapshot_plane(plan.problem)),
      sensors_(wavefield_, plan.problem.recording.sensors, plan.problem.recording.sensor_fields,
               plan.problem.sensor_steps()),
      snapshots_(wavefield_, snapshot_cells_, {Field::xx, Field::yy, Field::zz}, plan.problem.snapshot_steps()) {
  const Recording& recording = plan.problem.recording;
  const std::size_t mapped = plan.mapped().cells();
  for (const Field field : recording.map_fields) {
    if (!plan.layout.has(field) || mapped == 0) continue;
    maps_[field] = {{device, recording.keeps_rms ? mapped : 0, "maps"},
                    {device, recording.keeps_peaks ? mapped : 0, "maps"}};
  }
  const int planes = std::clamp((1 << 23) / plan.layout.plane(), 1, plan.layout.slab.size(0));
  const std::span<std::byte> pinned = device.pinned_memory(sizeof(Real) * planes * plan.layout.plane());
  staging_ = {reinterpret_cast<Real*>(pinned.data()), pinned.size() / sizeof(Real)};
}

template <class Real>
double Simulation<Real>::run(const std::function<void(int)>& watch) {
  constexpr double cell_steps_in_queue = 2e9;
  const auto stride = static_cast<int>(std::clamp(cell_steps_in_queue / plan_.layout.tiled.cells(), 1.0, 200.0));
  wavefield_.device().synchronize();
  const Stopwatch clock;
  for (int step = 0; step < plan_.problem.steps; ++step) {
    take_step(step);
    if (step % stride == 0) wavefield_.device().synchronize();
    if (watch) watch(step + 1);
  }
  wavefield_.receive();
  wavefield_.device().synchronize();
  return clock.seconds();
}

template <class Real>
void Simulation<Real>::take_step(int step) {
  for (const Half half : {Half::stresses, Half::velocities}) {
    wavefield_.advance(half);
    add_to_maps(half, step);
    wavefield_.add_sources(half, step);
    wavefield_.share(half);
  }
  sensors_.observe(step);
  snapshots_.observe(step);
}

template <class Real>
void Simulation<Real>::add_to_maps(Half half, int step) {
  constexpr int threads = 128, cells_in_group = threads * GPU_PACK_BYTES / sizeof(Real);
  const Recording& recording = plan_.problem.recording;
  const int has_squares = recording.keeps_rms && step >= recording.first_step, has_peaks = recording.keeps_peaks;
  if (has_squares == 0 && has_peaks == 0) return;
  const Box mapped = plan_.mapped();
  const int cells = static_cast<int>(mapped.cells());
  for (const auto& [field, map] : maps_) {
    if (is_velocity(field) != (half == Half::velocities)) continue;
    Reading reading = plan_.layout.reading(field);
    reading.first += plan_.layout.offset(mapped.first);
    if (reading.second >= 0) reading.second += plan_.layout.offset(mapped.first);
    wavefield_.device().launch(kernels_for<Real>(), "add_to_maps",
                               Grid{{(cells - 1) / cells_in_group + 1, 1, 1}, {threads, 1, 1}}, cells, reading,
                               wavefield_.fields(), has_squares, map.squares, has_peaks, map.peaks);
  }
}

template <class Real>
LargeVector<Real> Simulation<Real>::take_snapshots() {
  const std::vector<LargeVector<Real>> stresses = snapshots_.take_traces();
  if (stresses.empty() || stresses[0].empty()) return {};
  LargeVector<Real> means(stresses[0].size());
  const std::size_t cells = snapshot_cells_.size(), count = means.size() / cells;
  parallel_for(cells, [&](std::size_t cell) {
    for (std::size_t n = 0, from = cell * count; n < count; ++n, ++from) {
      means[n * cells + cell] = (stresses[0][from] + stresses[1][from] + stresses[2][from]) / 3;
    }
  });
  return means;
}

template <class Real>
template <class Use>
void Simulation<Real>::download_rows(const DeviceBuffer<Real>& from, long start, const Box& wanted, Volume<Real>& to,
                                     Use use) const {
  const int planes = static_cast<int>(staging_.size() / plan_.layout.plane());
  const Box stored = plan_.layout.tiled.planes(wanted.first[0], wanted.end[0]);
  for (int i = stored.first[0]; i < stored.end[0]; i += planes) {
    const Box batch = stored.planes(i, i + planes);
    from.download(staging_.first(batch.cells()), start + stored.offset(batch.first));
    for_each_row(wanted.within(batch), [&](const Index& cell) {
      use(std::span<const Real>(&staging_[batch.offset(cell)], wanted.size(2)), &to[cell]);
    });
  }
}

template <class Real>
void Simulation<Real>::read_last(Field field, Real factor, const Box& wanted, Volume<Real>& to) const {
  const Reading reading = plan_.layout.reading(field);
  clear_unless_all(reading.copies > 0 ? wanted : Box{}, to);
  for (int copy = 0; copy < reading.copies && wanted.cells() > 0; ++copy) {
    for (const long array : {reading.first, reading.second}) {
      if (array < 0) continue;
      const bool is_first = copy == 0 && array == reading.first;
      download_rows(wavefield_.fields(), copy * reading.copy + array + plan_.layout.offset({wanted.first[0], 0, 0}),
                    wanted, to, [is_first, share = factor / reading.copies](std::span<const Real> row, Real* sums) {
                      if (is_first) std::fill_n(sums, row.size(), 0);
#pragma omp simd
                      for (std::size_t k = 0; k < row.size(); ++k) sums[k] += share * row[k];
                    });
    }
  }
}

template <class Real>
void Simulation<Real>::clear_unless_all(const Box& written, Volume<Real>& to) const {
  if (written == plan_.layout.slab) return;
  for_each_row(plan_.layout.slab, [&](const Index& cell) { std::fill_n(&to[cell], plan_.layout.slab.size(2), 0); });
}

template <class Real>
void Simulation<Real>::read_dilatation(double factor, Volume<Real>& to) const {
  const Problem& problem = plan_.problem;
  read_last(Field::pressure, static_cast<Real>(factor * problem.time_step / problem.model.spacing),
            plan_.layout.slab.within(problem.model.interior()), to);
}

template <class Real>
void Simulation<Real>::read(Statistic statistic, Field field, Volume<Real>& to) const {
  const Problem& problem = plan_.problem;
  const Box inside = plan_.layout.slab.within(problem.model.interior());
  if (statistic == Statistic::last) {
    read_last(field, 1, field == Field::pressure ? inside : plan_.layout.slab, to);
  } else {
    clear_unless_all({}, to);
    if (!maps_.contains(field)) return;
    const bool is_rms = statistic == Statistic::rms;
    const Real share = field == Field::pressure ? 1 : Real{1} / plan_.layout.copies;
    const auto steps = static_cast<Real>(problem.steps - problem.recording.first_step);
    download_rows(is_rms ? maps_.at(field).squares : maps_.at(field).peaks, 0, inside, to,
                  [&](std::span<const Real> row, Real* values) {
                    for (const Real value : row) *values++ = share * (is_rms ? std::sqrt(value / steps) : value);
                  });
  }
  if (field != Field::pressure) return;
  const std::vector<double> factors = pressure_factors(problem);
  for_each_row(inside, [&](const Index& cell) {
    const Label* labels = &problem.model.labels[cell];
    Real* values = &to[cell];
    for (int k = 0, end = inside.size(2); k < end; ++k) values[k] *= static_cast<Real>(factors[labels[k]]);
  });
}

template class Simulation<float>;
template class Simulation<double>;

}  // namespace lehmann::fdtd
