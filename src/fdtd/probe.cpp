#include "fdtd/probe.hpp"

#include <cstring>

#include "base/parallel.hpp"

namespace lehmann::fdtd {

std::vector<double> pressure_factors(const Problem& problem) {
  std::vector<double> factors;
  factors.reserve(problem.model.materials.size());
  for (const Material& material : problem.model.materials) {
    factors.push_back(material.density * material.p.speed * material.p.speed * problem.time_step /
                      problem.model.spacing);
  }
  return factors;
}

template <class Real>
Probe<Real>::Probe(const Wavefield<Real>& wavefield, std::span<const Index> cells, std::vector<Field> fields,
                   std::vector<int> steps)
    : wavefield_(wavefield), cells_(cells), fields_(std::move(fields)), steps_(std::move(steps)) {
  const Plan& plan = wavefield.plan();
  own_ = cells_of_rank(plan.ranks.rank());
  std::vector<int> offsets(own_.size());
  for (std::size_t n = 0; n < own_.size(); ++n) offsets[n] = plan.layout.offset(cells[own_[n]]);
  offsets_ = {wavefield.device(), offsets, "sensors"};
  const std::size_t values = own_.size() * fields_.size();
  batch_ = {wavefield.device(), values * samples_in_batch(steps_.size(), values), "sensors"};
  batch_on_host_.resize(batch_.size());
  traces_.resize(fields_.size());
  for (LargeVector<Real>& traces : traces_) {
    traces.resize((plan.ranks.is_root() ? cells.size() : own_.size()) * steps_.size());
  }
}

template <class Real>
std::vector<std::size_t> Probe<Real>::cells_of_rank(int rank) const {
  const Box slab = wavefield_.plan().problem.model.slab(rank, wavefield_.plan().ranks.size());
  std::vector<std::size_t> places;
  for (std::size_t n = 0; n < cells_.size(); ++n) {
    if (slab.contains(cells_[n])) places.push_back(n);
  }
  return places;
}

template <class Real>
void Probe<Real>::observe(int step) {
  if (batch_.size() == 0 || taken_ == steps_.size() || steps_[taken_] != step) return;
  std::size_t start = (taken_ - handed_over_) * fields_.size() * own_.size();
  for (const Field field : fields_) {
    wavefield_.device().launch(kernels_for<Real>(), "read_cells", static_cast<int>(own_.size()), offsets_,
                               wavefield_.plan().layout.reading(field), wavefield_.fields(), static_cast<long>(start),
                               batch_);
    start += own_.size();
  }
  if (++taken_ == steps_.size() || start == batch_.size()) hand_over();
}

template <class Real>
void Probe<Real>::hand_over() {
  const Plan& plan = wavefield_.plan();
  const std::size_t samples = taken_ - handed_over_, values = fields_.size() * own_.size();
  batch_.download(std::span(batch_on_host_).first(samples * values));
  const std::vector<double> factors = pressure_factors(plan.problem);
  const Box interior = plan.problem.model.interior();
  const auto file_cell = [&](std::size_t n) {
    const Index& cell = cells_[own_[n]];
    const double to_pressure = interior.contains(cell) ? factors[plan.problem.model.labels[cell]] : 0;
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      const auto factor = static_cast<Real>((fields_[f] == Field::pressure ? to_pressure : 1) / plan.layout.copies);
      Real* trace = &traces_[f][(plan.ranks.is_root() ? own_[n] : n) * steps_.size() + handed_over_];
      for (std::size_t s = 0; s < samples; ++s) trace[s] = factor * batch_on_host_[s * values + f * own_.size() + n];
    }
  };
  parallel_for(own_.size(), file_cell, 1024);
  handed_over_ = taken_;
}

template <class Real>
std::vector<LargeVector<Real>> Probe<Real>::take_traces() {
  const Communicator& ranks = wavefield_.plan().ranks;
  if (!ranks.is_root()) {
    for (const LargeVector<Real>& traces : traces_) ranks.send(0, std::as_bytes(std::span(traces)));
    return {};
  }
  const std::size_t trace_bytes = steps_.size() * sizeof(Real);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    const std::vector<std::size_t> places = cells_of_rank(rank);
    for (LargeVector<Real>& traces : traces_) {
      const std::vector<std::byte> bytes = ranks.receive(rank);
      for (std::size_t n = 0; n * trace_bytes < bytes.size(); ++n) {
        std::memcpy(&traces[places[n] * steps_.size()], &bytes[n * trace_bytes], trace_bytes);
      }
    }
  }
  return std::move(traces_);
}

template class Probe<float>;
template class Probe<double>;

}  // namespace lehmann::fdtd
