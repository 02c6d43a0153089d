#include "adjoint/source_run.hpp"

#include <algorithm>
#include <cmath>

#include "adjoint/adjoint_field.hpp"
#include "base/parallel.hpp"
#include "wave/spreading.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {
namespace {

// Each source has twelve loads: three unit forces, six unit moments, and its own load's slopes along the three axes.
constexpr std::size_t first_force = 0, first_moment = 3, first_slope = 9, loads_each = 12;
constexpr std::array<std::array<int, 2>, 6> tensor_order{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

Mat3 north_east_up(const Site& site) {
  const auto [south, east, up] = south_east_up(latitude_of(site.direction), longitude_of(site.direction));
  return {-south, east, up};
}

/// The moment tensor that picks one component of a strain.
Mat3 picking_moment(const Mat3& axes, int component) {
  const auto [first, second] = tensor_order[component];
  Mat3 local{};
  local[first][second] += 0.5;
  local[second][first] += 0.5;
  return transposed(axes) * local * axes;
}

/// The source with its moment and force, turned about a unit vector through the planet's centre.
Source turned(Source source, Vec3 axis, double angle) {
  Mat3 inverse = identity_matrix;
  for (Vec3& row : inverse) {
    row += std::sin(angle) * cross(axis, row) + (1 - std::cos(angle)) * cross(axis, cross(axis, row));
  }
  const Mat3 rotation = transposed(inverse);
  source.site.direction = rotation * source.site.direction;
  source.moment = rotation * source.moment * inverse;
  source.force = rotation * source.force;
  return source;
}

/// A force [N] of about the source's size. Dividing by it keeps the slopes of its load within single precision.
double strength(const Source& source) {
  const auto& [x, y, z] = source.moment;
  return std::max(1.0, metre * (norm(x) + norm(y) + norm(z)) + norm(source.force));
}

/// The derivative of a source's load by a move north, east or up, per km and in units of its strength.
Load load_slope(const Discretization& problem, const Source& source, int axis) {
  // A difference over 1e-4 of a wavelength is good to 3e-4, and stands clear of the round-off of the model. It looks
  // downwards, because a place on an interface belongs to the deeper side.
  constexpr double wave_speed = 3;
  double distance = -1e-4 * wave_speed * problem.physics.shortest_period;
  const auto [north, east, up] = north_east_up(source.site);
  const double angle = distance / (problem.earth.reference().radius() - source.site.depth);
  Source moved = source;
  if (axis == 0) {
    moved = turned(source, -east, angle);
  } else if (axis == 2) {
    moved.site.depth -= distance;
  } else if (const double cosine = north.z; cosine > 1e-6) {
    moved = turned(source, {0, 0, 1}, angle);
    distance *= cosine;
  } else {
    moved = turned(source, north, angle);  // a pole has no parallel to follow
  }
  Load load = source_load_change(problem, source, moved);
  for (Vec3& force : load.forces) force = force / (distance * strength(source));
  return load;
}

std::vector<Load> sampled_loads(const Discretization& problem, std::span<const Source> sources) {
  std::vector<Load> loads(loads_each * sources.size());
  const auto place = [&](std::size_t s) {
    const Site& site = sources[s].site;
    const Mat3 axes = north_east_up(site);
    Load* own = &loads[loads_each * s];
    for (int axis = 0; axis < 3; ++axis) {
      own[first_force + axis] = source_load(problem, site, {}, axes[axis]);
      own[first_slope + axis] = load_slope(problem, sources[s], axis);
    }
    for (int c = 0; c < 6; ++c) own[first_moment + c] = source_load(problem, site, picking_moment(axes, c), {});
  };
  parallel_for(sources.size(), place, 1);
  return loads;
}

/// The samples by which a forward run outlasts its seismograms. The adjoint run needs as many before them.
int samples_past(const TimeGrid& grid, const TimeWarp& warp, double time_step) {
  return static_cast<int>((warp.time(warp.last_step()) - grid.end()) / (warp.record_stride() * time_step));
}

}  // namespace

SourceRun::SourceRun(Device& device, Wavefield& field, const Simulation& forward, const Discretization& problem,
                     const Communicator& ranks, std::span<const Source> sources, const TimeGrid& grid)
    : device_(device),
      field_(field),
      problem_(problem),
      ranks_(ranks),
      sources_(sources),
      warp_(forward.warp()),
      fade_samples_(samples_past(grid, warp_, field.time_step())),
      // No source begins before step 0, but the warp's filter spreads them by less than two periods.
      samples_(warp_.last_step() / warp_.record_stride() + 2 +
               std::max(fade_samples_, static_cast<int>(std::ceil(2 * problem.physics.shortest_period /
                                                                  (warp_.record_stride() * field.time_step()))))),
      sampler_(device, sampled_loads(problem, sources), samples_),
      unwarp_(warp_, first_step(), samples_) {}

void SourceRun::run(std::span<const AdjointSource> adjoint_sources, const std::function<void(int)>& progress,
                    Checkpoints& checkpoints) {
  constexpr int check_interval = 200;
  AdjointField adjoint(device_, field_, problem_, ranks_, warp_, first_step(), adjoint_sources);
  field_unit_ = adjoint.scale() * newton / metre;
  sampler_.sample(field_.displacement());
  int done = 0;
  const auto check = [&] { checked_size(field_, warp_.time(warp_.last_step() - done)); };
  const StateDescription state = [&](StateArchive& archive) {
    check();
    archive.number("adjoint steps", done);
    sampler_.archive(archive, done / warp_.record_stride() + 1);
    field_.archive(archive);
  };
  checkpoints.resume(state);
  while (done < steps()) {
    adjoint.retreat(warp_.last_step() - done);
    if (++done % warp_.record_stride() == 0) sampler_.sample(field_.displacement());
    if (done % check_interval == 0 || done == steps()) check();
    if (progress) progress(done);
    checkpoints.offer(static_cast<double>(done) / steps(), state);
  }
}

std::vector<SourceRun::Record> SourceRun::records_of(std::size_t source) const {
  std::vector<Record> records(loads_each, Record(samples_));
  for (std::size_t l = 0; l < loads_each; ++l) {
    const std::vector<double>& own = sampler_.record(loads_each * source + l);
    std::ranges::copy(own, records[l].rbegin());
    ranks_.sum(records[l]);
  }
  return records;
}

/// The samples are as good as all the steps: their rate is far above both factors' highest frequencies together.
double SourceRun::response(const Record& record, const History& history) const {
  double sum = 0;
  for (int n = 0; n < samples_; ++n) sum += record[n] * history.at(first_step() + n * warp_.record_stride());
  return sum * field_unit_ * warp_.record_stride() * field_.time_step();
}

/// The adjoint sources carry a factor cos(omega dt / 2), which a second difference takes out again. The record then
/// fades in, since the field is still there when the run stops.
std::vector<float> SourceRun::trace(const Record& record) const {
  const double stride = warp_.record_stride();
  Record whole(samples_);
  for (int n = 1; n + 1 < samples_; ++n) {
    const double curvature = (record[n - 1] - 2 * record[n] + record[n + 1]) / (stride * stride);
    whole[n] = (record[n] - curvature / 8) * (1 - roll_off(n, 0, fade_samples_));
  }
  return unwarp_(std::move(whole));
}

SourceSensitivity SourceRun::sensitivity(std::size_t source, const TimeFunction& slope) const {
  const Source& given = sources_[source];
  const std::vector<Record> records = records_of(source);
  const History history = warp_.warp_source(given.history);
  const Mat3 axes = north_east_up(given.site), moment = axes * given.moment * transposed(axes);
  SourceSensitivity result{.field_unit = field_unit_};

  Record own(samples_);  // of the source's whole load, in N
  const auto add_to_own = [&](double size, const Record& record) {
    for (int n = 0; n < samples_; ++n) own[n] += size * record[n];
  };
  for (int axis = 0; axis < 3; ++axis) {
    result.position[axis] = strength(given) * response(records[first_slope + axis], history);
    result.field.displacement[axis] = trace(records[first_force + axis]);
    add_to_own(dot(axes[axis], given.force), records[first_force + axis]);
  }
  for (int c = 0; c < 6; ++c) {
    const auto [first, second] = tensor_order[c];
    const double factor = first == second ? metre : 2 * metre;
    result.moment[c] = factor * response(records[first_moment + c], history);
    result.field.strain[c] = trace(records[first_moment + c]);
    for (float& value : result.field.strain[c]) value *= static_cast<float>(metre);
    add_to_own(factor * moment[first][second], records[first_moment + c]);
  }

  // A central difference that is good to 2e-4 at the shortest period. Unlike a rate, it also suits a time function
  // that jumps.
  const double shift = problem_.physics.shortest_period / 200;
  for (const double delay : {shift, -shift}) {
    const TimeFunction& function = given.history;
    const TimeFunction later{[&](double time) { return function.value(std::max(time - delay, function.begin)); },
                             function.begin + delay, function.end + delay, function.sampling};
    result.delay += response(own, warp_.warp_source(later)) / (2 * delay);
  }
  result.shape = response(own, warp_.warp_source(slope));
  return result;
}

}  // namespace lehmann
