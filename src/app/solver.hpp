/// What stays the same from one event to the next: the device, the mesh with its model, and the wavefield.
#pragma once

#include <functional>
#include <memory>

#include "app/meshing.hpp"
#include "app/needs.hpp"
#include "app/pending_device.hpp"
#include "app/run_record.hpp"
#include "base/stopwatch.hpp"
#include "wave/wavefield.hpp"

namespace lehmann {

/// Input that has passed every check which needs no mesh. Its device starts meanwhile.
struct AcceptedInput {
  /// All ranks take part. The root rank also calls `check`, which may throw InputError and add to the run's warnings.
  AcceptedInput(Request asked, const Communicator& ranks, const std::function<void(RunDirectory&)>& check = {});

  Stopwatch watch;
  Request request;
  std::unique_ptr<PendingDevice> device;
  std::unique_ptr<RunDirectory> run;
  Needs needs;
};

/// All ranks make the same calls. It writes no file and prints nothing.
class Solver {
 public:
  /// Builds the mesh, puts it on the device and measures the time step. Throws InputError if it does not fit.
  Solver(AcceptedInput input, MeshSource source, const Communicator& ranks);

  /// The input that it was built for.
  [[nodiscard]] const Request& request() const { return input_.request; }
  [[nodiscard]] const RunDirectory& run() const { return *input_.run; }
  /// Another event, with every check of `read_input` but without reading the model again. Keys of the mesh, the model,
  /// the physics and the device have to be those of the first request. It sends no messages.
  [[nodiscard]] RunDirectory read_event(Request request) const;

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const DeviceChoice& device_choice() const { return input_.device->choice(); }
  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Discretization problem() const { return {run().model.earth, part_->mesh, part_->model, run().physics}; }
  [[nodiscard]] Wavefield& field() const;
  [[nodiscard]] double time_step() const { return record_.time_step; }
  /// With the device, the sizes, the time step and the mesh's seconds.
  [[nodiscard]] const RunRecord& record() const { return record_; }
  /// Since the input began to be read.
  [[nodiscard]] double seconds() const { return input_.watch.seconds(); }

  /// Lets `change` alter the medium, and then makes a new wavefield and time step. No event may be under way.
  void change_model(const std::function<void(MeshModel&)>& change);

 private:
  void make_field();

  // In the order in which they come to be: each may refer to those before it.
  AcceptedInput input_;
  Communicator ranks_;
  RunRecord record_;
  std::unique_ptr<MeshPart> part_;
  std::shared_ptr<Backend> backend_;
  std::unique_ptr<Wavefield> field_;
};

}  // namespace lehmann
