#include "wave/recorder.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "wave/spreading.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {
namespace {

using Probe = std::vector<std::pair<int, float>>;

template <class Weight>
Probe make_probe(std::span<const int> points, Weight weight) {
  Probe probe;
  for (std::size_t p = 0; p < points.size(); ++p) {
    // A receiver on the surface needs only the top level.
    if (std::abs(weight(p)) > 1e-12) probe.emplace_back(points[p], static_cast<float>(weight(p)));
  }
  return probe;
}

}  // namespace

Recorder::Recorder(Device& device, const Discretization& problem, std::span<const Receiver> receivers,
                   std::span<const PlacedSite> placed, bool with_strain, int samples)
    : device_(device),
      listed_(receivers.size()),
      channels_(displacements + (with_strain ? strains : 0)),
      probes_each_(with_strain ? 1 + 3 * strains : 1),
      samples_(samples) {
  for (const PlacedSite& site : placed) own_.push_back(site.index), axes_.push_back(receivers[site.index].axes);
  std::vector<Probe> probes(placed.size() * probes_each_);
  parallel_for(placed.size(), [&](std::size_t r) {
    const std::span<const int> points = problem.mesh.points(placed[r].element);
    const std::vector<double> values = value_weights(problem, placed[r]);
    Probe* probe = &probes[r * probes_each_];
    *probe++ = make_probe(points, [&](std::size_t p) { return values[p]; });
    if (!with_strain) return;
    for (const auto& [first, second] : {std::pair(0, 0), {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}) {
      const Vec3 a = 0.5 * axes_[r][first], b = axes_[r][second];
      const Mat3 picker{a.x * b + b.x * a, a.y * b + b.y * a, a.z * b + b.z * a};
      const std::vector<Vec3> weights = moment_weights(problem, placed[r], picker);
      for (int c = 0; c < 3; ++c) *probe++ = make_probe(points, [&](std::size_t p) { return weights[p][c]; });
    }
  });
  std::vector<int> starts{0}, points;
  std::vector<float> weights;
  for (const Probe& probe : probes) {
    for (const auto& [point, weight] : probe) points.push_back(point), weights.push_back(weight);
    starts.push_back(static_cast<int>(points.size()));
  }
  starts_ = {device, starts, "receivers"};
  points_ = {device, points, "receivers"};
  weights_ = {device, weights, "receivers"};
  rows_ = static_cast<int>(std::clamp<std::size_t>((1 << 22) / (probes.size() + 1), 1, samples));
  block_ = {device, rows_ * probes.size(), "seismograms"};
  records_.resize(placed.size() * channels_ * samples);
}

void Recorder::sample(const DeviceBuffer<Float4>& displacement) {
  device_.launch(kernels::field, "sample_field", static_cast<int>(own_.size() * probes_each_), taken_ - fetched_,
                 starts_, points_, weights_, displacement, block_);
  if (++taken_ - fetched_ == rows_ || taken_ == samples_) fetch();
}

void Recorder::fetch() {
  const std::size_t probes = own_.size() * probes_each_;
  LargeVector<Float4> block((taken_ - fetched_) * probes);
  block_.download(block);
  parallel_for(own_.size(), [&](std::size_t r) {
    for (int n = fetched_; n < taken_; ++n) {
      const Float4* probe = &block[(n - fetched_) * probes + r * probes_each_];
      const Vec3 turned = axes_[r] * Vec3{probe->x, probe->y, probe->z};
      for (std::size_t c = 0; c < channels_; ++c) {
        records_[(r * channels_ + c) * samples_ + n] =
            c < displacements ? static_cast<float>(turned[static_cast<int>(c)])
                              : probe[3 * c - 8].x + probe[3 * c - 7].y + probe[3 * c - 6].z;
      }
    }
  });
  fetched_ = taken_;
}

std::vector<double> Recorder::record(std::size_t receiver, int channel) const {
  const float* first = &records_[(receiver * channels_ + channel) * samples_];
  return {first, first + samples_};
}

void Recorder::archive(StateArchive& archive, int taken) {
  fetch();
  taken_ = fetched_ = taken;
  for (std::size_t c = 0; c < channels_; ++c) {
    archive.rows<float>("records " + std::to_string(c + 1), listed_, taken, own_,
                        [&](std::size_t r) { return &records_[(r * channels_ + c) * samples_]; });
  }
}

}  // namespace lehmann
