#include "formats/movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "wave/state_archive.hpp"

namespace lehmann {
namespace {

/// The weights of the steps at -1, 0 and 1 in the parabola's value, derivatives or integral at `s`, in units of the
/// step. The integral still lacks the sum over all steps up to 1, which the trapezoidal rule carries to 0.
std::array<double, 3> parabola_weights(MovieField field, double s) {
  switch (field) {
    case MovieField::acceleration_norm:
      return {1, -2, 1};
    case MovieField::velocity:
    case MovieField::velocity_norm:
      return {s - 0.5, -2 * s, s + 0.5};
    case MovieField::strain_integral:
    case MovieField::potency:
      // The terms in 1/24 are Euler and Maclaurin's correction to that rule.
      return {s * s * (s / 6 - 0.25) + 1. / 24, s - s * s * s / 3 - 0.5, s * s * (s / 6 + 0.25) - 1 - 1. / 24};
    default:
      return {s * (s - 1) / 2, 1 - s * s, s * (s + 1) / 2};
  }
}

}  // namespace

Movie::Movie(MovieScript script, const RunDirectory& run, const Discretization& problem, Device& device,
             const Communicator& ranks)
    : script_(std::move(script)),
      grid_(run.peer_grid),
      device_(device),
      is_root_(ranks.is_root()),
      picture_(problem.mesh, problem.model, script_.elements, script_.style, ranks),
      values_(script_.field, picture_, problem),
      points_(device, followed_points(problem.mesh), "movie"),
      frame_ranks_(script_.steps.size(), ranks.size()) {
  if (picture_.is_empty()) {
    throw InputError(run.parameters.place("MOVIE_VOLUME"), "the box of MOVIE_VOLUME holds no solid element of the mesh",
                     "MOVIE_TOP_KM, MOVIE_WEST_DEG and the other four sides around some of it");
  }
  for (DeviceBuffer<Float4>& step : recent_) step = {device, points_.size(), "movie"};
  if (!integrates()) return;
  std::vector<int> places(points_.size());
  std::ranges::iota(places, 0);
  every_place_ = {device, places, "movie"};
  sum_ = {device, places.size(), "movie"};
}

bool Movie::integrates() const {
  return script_.field == MovieField::strain_integral || script_.field == MovieField::potency;
}

bool Movie::needs(double time, double time_step) const {
  return next_frame_ < script_.steps.size() && (integrates() || frame_time(next_frame_) <= time + 2 * time_step);
}

/// Where elements meet, the first of a rank's gives the strain. So any edge of a coarse element may be needed.
std::vector<int> Movie::followed_in(const Layer& layer) const {
  std::vector<int> followed;
  for (int local = 0; local < layer.points(); ++local) {
    const auto [i, j, k] = ElementPoint{0, local}.indices();
    const int ends = (i % 4 == 0 ? 1 : 0) + (j % 4 == 0 ? 1 : 0) + (k % layer.radial_degree == 0 ? 1 : 0);
    const bool is_shown = script_.style.cells == vtk::CellKind::hexahedron || k == layer.radial_degree;
    if (is_shown && (!script_.style.coarse || ends >= 2)) followed.push_back(local);
  }
  return followed;
}

std::vector<int> Movie::followed_points(const Mesh& mesh) const {
  std::vector<int> points = values_.needed_points();
  std::vector<bool> is_followed(mesh.runs.end);
  for (const int point : points) is_followed[point] = true;
  std::vector<std::vector<int>> by_layer;
  for (const Layer& layer : mesh.lattice.layers()) by_layer.push_back(followed_in(layer));
  for (const int element : script_.elements) {
    for (const int local : by_layer[mesh.element(element).layer]) {
      const int point = mesh.points(element)[local];
      if (!is_followed[point]) points.push_back(point);
      is_followed[point] = true;
    }
  }
  return points;
}

void Movie::archive(StateArchive& archive, const Simulation& simulation, double time_step) {
  if (writing_.valid()) writing_.get();
  int frames = static_cast<int>(next_frame_);
  archive.number(script_.name + " frames", frames);
  next_frame_ = std::min<std::size_t>(frames, script_.steps.size());
  archive.common(script_.name + " ranks", std::span(frame_ranks_).first(next_frame_));
  if (simulation.is_done() || !needs(simulation.time(), time_step)) return;
  archive_points(archive, script_.name + " step before", recent_[1]);
  archive_points(archive, script_.name + " step", recent_[2]);
  if (integrates()) archive_points(archive, script_.name + " sum", sum_);
}

void Movie::archive_points(StateArchive& archive, const std::string& name, DeviceBuffer<Float4>& buffer) const {
  const Mesh& mesh = archive.mesh();
  const LargeVector<int> points = points_.downloaded();
  LargeVector<int> places(mesh.runs.end);
  for (std::size_t place = 0; place < points.size(); ++place) places[points[place]] = static_cast<int>(place);
  LargeVector<Float4> values = buffer.downloaded();

  std::map<int, std::vector<int>> by_layer;
  for (const int element : script_.elements) by_layer[mesh.element(element).layer].push_back(element);
  std::vector<ElementRows> groups;
  for (const auto& entry : by_layer) {
    const std::vector<int>& elements = entry.second;
    const std::vector<int> followed = followed_in(mesh.lattice.layers()[entry.first]);
    const auto value = [&, followed](std::size_t first, std::size_t n) -> float& {
      const int element = elements[first + n / 3 / followed.size()];
      Float4& vector = values[places[mesh.points(element)[followed[n / 3 % followed.size()]]]];
      return n % 3 == 0 ? vector.x : n % 3 == 1 ? vector.y : vector.z;
    };
    groups.push_back({elements, 3 * followed.size(),
                      [value](std::size_t first, std::span<float> to) {
                        for (std::size_t n = 0; n < to.size(); ++n) to[n] = value(first, n);
                      },
                      [value](std::size_t first, std::span<const float> from) {
                        for (std::size_t n = 0; n < from.size(); ++n) value(first, n) = from[n];
                      }});
  }
  archive.elements(name, groups);
  if (archive.is_loading()) buffer.upload(values);
}

std::string Movie::frame_name(std::size_t frame) const { return fmt::format("step{:06}", script_.steps[frame]); }

void Movie::start() const {
  create_directories(script_.folder / script_.name);
  if (is_root_) remove(index_path());  // it would play the last run's frames among the new ones
}

void Movie::observe(const Simulation& simulation, Wavefield& field) {
  const double time = simulation.time(), time_step = field.time_step();
  const std::size_t first = next_frame_, frames = script_.steps.size();
  if (!needs(time, time_step)) return;

  const int count = static_cast<int>(points_.size());
  std::ranges::rotate(recent_, recent_.begin() + 1);
  device_.launch(kernels::halo, "gather_points", count, points_, field.displacement(), recent_.back());
  if (integrates()) device_.launch(kernels::field, "add_forces", count, 0, every_place_, recent_.back(), sum_);

  while (next_frame_ < frames && frame_time(next_frame_) <= time - time_step / 2) ++next_frame_;
  if (next_frame_ == first) return;
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, [this, first, end = next_frame_, exposure = expose(simulation, time_step)] {
    for (std::size_t frame = first; frame < end; ++frame) write_frame(frame, exposure);
  });
}

Movie::Exposure Movie::expose(const Simulation& simulation, double time_step) const {
  const auto needed = [&](const DeviceBuffer<Float4>& buffer) {
    LargeVector<Float4> values(std::min(buffer.size(), values_.needed_points().size()));
    buffer.download(values);
    return values;
  };
  return {{needed(recent_[0]), needed(recent_[1]), needed(recent_[2])},
          needed(sum_),
          simulation.time() - time_step,
          time_step,
          simulation.field_unit()};
}

void Movie::write_frame(std::size_t frame, const Exposure& exposure) const {
  const double step = exposure.time_step;
  const MovieField field = script_.field;
  const int derivatives = integrates()                                                          ? -1
                          : field == MovieField::acceleration_norm                              ? 2
                          : field == MovieField::velocity || field == MovieField::velocity_norm ? 1
                                                                                                : 0;
  const double unit = exposure.unit / std::pow(step, derivatives);
  std::vector<Vec3> motion(values_.needed_points().size());
  const auto add = [&](double weight, const LargeVector<Float4>& values) {
    for (std::size_t p = 0; p < values.size(); ++p)
      motion[p] += unit * weight * Vec3{values[p].x, values[p].y, values[p].z};
  };
  const std::array<double, 3> weights =
      parabola_weights(script_.field, (frame_time(frame) - exposure.middle_time) / step);
  for (std::size_t n = 0; n < weights.size(); ++n) add(weights[n], exposure.steps[n]);
  add(1, exposure.sum);
  for (std::size_t p = 0; p < motion.size() && field == MovieField::deformation; ++p) {
    if (!values_.is_fluid(p)) continue;
    const auto& [before, middle, after] = exposure.steps;
    motion[p].y = unit * (static_cast<double>(before[p].x) - 2.0 * middle[p].x + after[p].x) / (step * step);
  }
  picture_.write(script_.folder / script_.name, frame_name(frame), values_(motion));
}

void Movie::finish() {
  if (writing_.valid()) writing_.get();
  if (!is_root_) return;
  std::vector<vtk::Frame> frames;
  for (std::size_t frame = 0; frame < next_frame_; ++frame) {
    const std::string file = Picture::file_name(frame_name(frame), frame_ranks_[frame]);
    frames.push_back({frame_time(frame), script_.name + '/' + file});
  }
  vtk::write_movie(index_path(), frames);
}

}  // namespace lehmann
