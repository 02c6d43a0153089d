#include "wave/wavefield.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wave/inertia.hpp"

namespace lehmann {

Wavefield::Wavefield(Backend& backend, const Discretization& problem, const Communicator& ranks)
    : backend_(backend),
      ranks_(ranks),
      runs_(problem.mesh.runs),
      band_(problem.physics.shortest_period),
      rotation_rate_(problem.physics.rotation_rate),
      halo_(backend, ranks, problem.mesh.neighbours),
      momentum_(backend, runs_.end, "momentum"),
      increment_(backend, runs_.rim_end, "rim's velocity"),
      largest_(backend, backend.info().is_gpu ? 1 << 15 : 1 << 12, "norm"),
      watch_(backend, problem, ranks) {
  {
    const Inertia inertia = assemble_inertia(problem, ranks);
    displacement_ = {backend, inertia.field_at_rest, "displacement"};
    rim_ = {backend, inertia.rim, "rim"};
  }
  ElementSets sets = make_element_sets(problem, band_, ranks);
  boundary_ = prepare(std::move(sets.boundary));
  interior_ = prepare(std::move(sets.interior));
}

std::unique_ptr<ElementForces> Wavefield::prepare(std::vector<ElementSet> sets) {
  const std::size_t first = memory_sets_.size();
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (sets[i].memory_values() > 0) memory_sets_.push_back({nullptr, i, sets[i].memory_values(), sets[i].elements});
  }
  std::unique_ptr<ElementForces> forces = backend_.prepare(std::move(sets));
  for (MemorySet& memory : std::span(memory_sets_).subspan(first)) memory.forces = forces.get();
  return forces;
}

void Wavefield::restart(double time_step, double factor, double solid_noise, double fluid_noise) {
  time_step_ = time_step;
  constants_ = band_.step_constants(time_step);
  for (const bool fluid : {false, true}) {
    for (const auto [first, count] : runs_.of_medium(fluid)) {
      backend_.launch(kernels::field, "scale_and_seed", count, first, fluid ? 0 : 1, static_cast<float>(factor),
                      static_cast<float>(fluid ? fluid_noise : solid_noise), displacement_);
    }
  }
  for (DeviceBuffer<Float4>* buffer : state_buffers()) {
    if (buffer != &displacement_) buffer->zero();
  }
  watch_.reset();
}

std::vector<DeviceBuffer<Float4>*> Wavefield::state_buffers() {
  std::vector<DeviceBuffer<Float4>*> buffers = boundary_->memory();
  for (DeviceBuffer<Float4>* buffer : interior_->memory()) buffers.push_back(buffer);
  buffers.insert(buffers.end(), {&displacement_, &momentum_, &increment_});
  return buffers;
}

Wavefield::State Wavefield::save() {
  State state;
  for (const DeviceBuffer<Float4>* buffer : state_buffers()) state.push_back(buffer->downloaded());
  return state;
}

void Wavefield::restore(const State& state) {
  auto saved = state.begin();
  for (DeviceBuffer<Float4>* buffer : state_buffers()) buffer->upload(*saved++);
}

std::size_t Wavefield::state_bytes() {
  std::size_t bytes = 0;
  for (const DeviceBuffer<Float4>* buffer : state_buffers()) bytes += buffer->size() * sizeof(Float4);
  return bytes;
}

void Wavefield::advance(const std::function<void(DeviceBuffer<Float4>&)>& add_sources) {
  const auto step = static_cast<float>(time_step_);
  constants_.turn = static_cast<float>(rotation_rate() * time_step_);
  if (add_sources) add_sources(momentum_);
  boundary_->add(constants_, displacement_, momentum_);
  halo_.start(momentum_);
  interior_->add(constants_, displacement_, momentum_);
  backend_.launch(kernels::field, "advance_points", runs_.end - runs_.rim_end, runs_.rim_end, runs_.solid_end, step,
                  constants_.turn, momentum_, displacement_);
  halo_.finish(momentum_);
  // Fluid first: it needs the solid's old displacement, but the solid needs its pressure.
  backend_.launch(kernels::field, "advance_fluid_rim", runs_.rim_end - runs_.solid_rim_end, runs_.solid_rim_end, step,
                  absorption_, rim_, momentum_, increment_, displacement_);
  backend_.launch(kernels::field, "advance_solid_rim", runs_.solid_rim_end, step, constants_.turn, absorption_, rim_,
                  momentum_, increment_, displacement_);
  watch_.follow(displacement_);
}

FieldSize Wavefield::size() {
  std::vector<Float4> parts(largest_.size());
  backend_.launch(kernels::field, "largest_values", static_cast<int>(parts.size()), runs_.solid_rim_end, runs_.rim_end,
                  runs_.solid_end, runs_.end, displacement_, largest_);
  largest_.download(parts);
  std::array<double, 2> negated{};
  for (const Float4& part : parts) {
    negated = {std::min<double>(negated[0], -part.x), std::min<double>(negated[1], -part.y)};
    if (!std::isfinite(part.z)) negated.fill(-std::numeric_limits<double>::infinity());
  }
  ranks_.min(negated);
  return {std::sqrt(-negated[0]), -negated[1]};
}

}  // namespace lehmann
