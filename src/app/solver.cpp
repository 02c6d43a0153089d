#include "app/solver.hpp"

#include <fmt/format.h>

#include "app/failures.hpp"
#include "app/input.hpp"
#include "wave/simulation.hpp"

namespace lehmann {
namespace {

/// A device that is not as asked for is listed with the other errors.
RunDirectory read_beside(const PendingDevice& device, const Request& request) {
  try {
    return read_input(request);
  } catch (const InputError& faults) {
    try {
      static_cast<void>(device.choice());
    } catch (const InputError& miss) {
      throw InputError(fmt::format("{}\n{}", faults.what(), miss.what()));
    }
    throw;
  }
}

}  // namespace

AcceptedInput::AcceptedInput(Request asked, const Communicator& ranks, const std::function<void(RunDirectory&)>& check)
    : request(std::move(asked)) {
  together(ranks, [&] {
    device = std::make_unique<PendingDevice>(request, ranks);
    run = std::make_unique<RunDirectory>(read_beside(*device, request));
    needs = estimate_needs(*run, ranks.size());
    if (ranks.is_root() && check) check(*run);
    // A run that would fit even on the CPU need not wait for its device to know that it can build its mesh.
    if (device->is_ready() || find_shortage(*run, needs, {}, ranks)) require_room(*run, needs, device->choice(), ranks);
  });
}

Solver::Solver(AcceptedInput input, MeshSource source, const Communicator& ranks)
    : input_(std::move(input)), ranks_(ranks) {
  together(ranks_, [&] {
    part_ = std::make_unique<MeshPart>(run(), source, ranks_);
    record_.mesh_seconds = seconds();
    require_room(run(), input_.needs, device_choice(), ranks_);
    backend_ = input_.device->backend();
  });
  record_.device = backend_->info();
  record_.ranks = ranks_.size();
  record_.elements = input_.needs.elements;
  record_.element_points = input_.needs.element_points;
  make_field();
}

RunDirectory Solver::read_event(Request request) const {
  Diagnostics diagnostics, reported_with_the_rest;
  const Parameters asked = read_parameters(request.directory, request.overrides, reported_with_the_rest, request.given);
  for (const KeyGroup& group : key_groups()) {
    if (group.title != "Mesh" && group.title != "Model and physics" && group.title != "Device") continue;
    for (const Key& key : group.keys) {
      if (asked.statement(key.name) == run().parameters.statement(key.name)) continue;
      diagnostics.error(asked.place(key.name), asked.statement(key.name) + " needs a solver of its own",
                        run().parameters.statement(key.name) + ", with which this one was built");
    }
  }
  diagnostics.throw_errors();
  request.given.model = &run().model;
  return read_input(request);
}

Wavefield& Solver::field() const {
  if (!field_) throw std::runtime_error("the solver has no wavefield, since the last change of its model failed");
  return *field_;
}

void Solver::change_model(const std::function<void(MeshModel&)>& change) {
  change(part_->model);
  make_field();
}

void Solver::make_field() {
  field_.reset();  // two need not fit
  together(ranks_, [&] {
    auto field = std::make_unique<Wavefield>(*backend_, problem(), ranks_);
    record_.time_step = choose_time_step(*field, problem());
    field_ = std::move(field);
  });
}

}  // namespace lehmann
