#include "wave/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "wave/stable_step.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {
namespace {

template <class Located>
std::vector<Site> sites_of(std::span<const Located> list) {
  std::vector<Site> sites;
  for (const Located& item : list) sites.push_back(item.site);
  return sites;
}

Placement place_sources(const Discretization& problem, std::span<const Source> sources, const Communicator& ranks) {
  Placement placement = place_sites(problem, sites_of(sources), ranks);
  Diagnostics diagnostics;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (std::isfinite(placement.misses[s])) continue;
    diagnostics.error({}, fmt::format("source {} lies outside the mesh or in a fluid", s + 1));
  }
  diagnostics.throw_errors();
  return placement;
}

/// A force [GPa km²] as large as the sources' together. In its units the field is of the order of 1e-3 or less, far
/// from both ends of single precision for any earthquake.
double force_scale(std::span<const Source> sources, const TimeGrid& grid) {
  double sum = 0;
  for (const Source& source : sources) {
    const auto& [x, y, z] = source.moment;
    const TimeFunction& history = source.history;
    // A brief or late peak that was missed would look like an instability.
    const double span = std::min(history.end - history.begin, 2 * std::abs(grid.end() - history.begin));
    const int samples = static_cast<int>(std::clamp(span / history.sampling, 41.0, 1e7));
    double peak = 0;
    for (int i = 1; i <= samples; ++i) {
      peak = std::max(peak, std::abs(history.value(history.begin + span * i / samples)));
    }
    sum += peak * newton * (metre * (norm(x) + norm(y) + norm(z)) / 10 + norm(source.force));
  }
  return sum > 0 ? sum : 1;
}

double earliest_begin(std::span<const Source> sources, const TimeGrid& grid) {
  double begin = grid.start;
  for (const Source& source : sources) begin = std::min(begin, source.history.begin);
  return begin;
}

}  // namespace

double choose_time_step(Wavefield& field, const Discretization& problem) {
  return stable_step(field, problem.mesh.lattice.layering().step_estimate,
                     TimeWarp::longest_step * problem.physics.shortest_period);
}

Simulation::Simulation(Device& device, Wavefield& field, const Discretization& problem, const Communicator& ranks,
                       double time_step, std::span<const Source> sources, const Recording& recording,
                       SpreadSource* spread)
    : field_(field),
      sources_(place_sources(problem, sources, ranks)),
      receivers_(place_sites(problem, sites_of(recording.receivers), ranks)),
      strain_(recording.strain),
      scale_(spread != nullptr ? spread->scale() : force_scale(sources, recording.grid)),
      warp_(time_step, problem.physics.shortest_period,
            spread != nullptr ? spread->origin() : earliest_begin(sources, recording.grid), recording.grid),
      source_term_(device, excitations_of(problem, sources, warp_, scale_), spread),
      first_step_(static_cast<int>(ranks.min(std::min(source_term_.first_step(), warp_.last_step())))),
      samples_((warp_.last_step() - first_step_) / warp_.record_stride() + 1),
      end_step_(first_step_ + samples_ * warp_.record_stride()),
      step_(first_step_),
      recorder_(device, problem, recording.receivers, receivers_.own, strain_, samples_),
      unwarp_(warp_, first_step_ + warp_.record_stride(), samples_) {
  field_.set_reversed(false);
  field_.restart(time_step);
}

void Simulation::advance(int steps, const std::function<void(int)>& take_step) {
  for (; steps > 0 && !is_done(); --steps) {
    take_step ? take_step(step_)
              : field_.advance([&](DeviceBuffer<Float4>& momentum) { source_term_.add(step_, momentum); });
    ++step_;
    if (steps_done() % warp_.record_stride() == 0) recorder_.sample(field_.displacement());
  }
}

void Simulation::archive(StateArchive& archive) {
  archive.number("step", step_);
  recorder_.archive(archive, steps_done() / warp_.record_stride());
  if (is_done()) return;
  if (!archive.is_loading()) check_stability();
  field_.archive(archive);
}

double checked_size(Wavefield& field, double time) {
  const double largest = field.size().displacement;
  if (field.watch().is_alarmed() || !(largest < StabilityWatch::displacement_limit)) {
    throw Instability(fmt::format("the field became unstable by t = {:.1f} s, {}", time,
                                  field.watch().diagnosis(field.displacement(), field.time_step())));
  }
  return largest;
}

Seismogram Simulation::seismogram(std::size_t receiver) const {
  const auto trace = [&](int channel, double unit) {
    std::vector<double> record = recorder_.record(receiver, channel);
    for (double& value : record) value *= unit;
    return unwarp_(std::move(record));
  };
  Seismogram seismogram;
  for (int c = 0; c < Recorder::displacements; ++c) seismogram.displacement[c] = trace(c, field_unit());
  for (int c = 0; c < Recorder::strains && strain_; ++c)
    seismogram.strain[c] = trace(Recorder::displacements + c, scale_);
  return seismogram;
}

}  // namespace lehmann
