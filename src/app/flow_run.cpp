#include "app/flow_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "app/device_choice.hpp"
#include "app/failures.hpp"
#include "cpu/cpu_backend.hpp"
#include "flow/checkpoint.hpp"
#include "formats/flow_output.hpp"
#include "gpu/devices.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"

namespace lehmann {

FlowRun::FlowRun(const FlowRequest& request, const Communicator& ranks) : ranks_(ranks) {
  together(ranks, [&] {
    read_input(request);
    open_device_with_room(request.backend);
  });
  const Stopwatch watch;
  convection_ = std::make_unique<flow::Convection>(input_.problem, *device_, ranks);
  seconds_.mesh = watch.seconds();
}

void FlowRun::read_input(const FlowRequest& request) {
  Diagnostics diagnostics;
  const std::string text = request.file.empty() ? "" : read_file(request.file, std::size_t{1} << 20);
  input_ = read_citcoms_input(text, request.file.string(), request.overrides, diagnostics);
  diagnostics.throw_errors();
  if (input_.restart) flow::read_history(*input_.restart, input_.problem);
  warnings_ = diagnostics.warnings();
}

void FlowRun::open_device_with_room(const std::string& backend) {
  const DeviceChoice choice = choose_device(backend, {}, {ranks_.rank_on_node(), ranks_.ranks_on_node()}, find_devices);
  device_ = choice.device ? open_device(*choice.device) : open_cpu();
  const double needed = flow::memory_needed(input_.problem) / ranks_.size();
  const double room =
      std::min(static_cast<double>(device_->info().memory) / (choice.device ? choice.sharers : ranks_.ranks_on_node()),
               flow::most_memory);
  if (needed > room) {
    throw InputError({},
                     fmt::format("this mesh needs {} a rank, and a rank can have {} on {}", bytes_text(needed),
                                 bytes_text(room), device_->info().name),
                     "fewer nodes, or more devices");
  }
}

std::string FlowRun::description() const {
  const flow::ShellMesh& mesh = convection_->mesh();
  const flow::SurfaceGrid& grid = mesh.surface().grid();
  return fmt::format("{}{} x {} x {} quadratic elements, {} nodes, on {}{}", grid.is_global() ? "6 x " : "",
                     grid.cells_along(0), grid.cells_along(1), mesh.layers(),
                     grid.directions().size() * mesh.radial().rows(),
                     ranks_.size() > 1 ? fmt::format("{} ranks of ", ranks_.size()) : "", device_->info().name);
}

void FlowRun::start() {
  const Stopwatch watch;
  if (input_.restart)
    flow::resume_from(*input_.restart, *convection_);
  else
    convection_->start();
  seconds_.first_solve = watch.seconds();
}

void FlowRun::run(const std::function<void(const flow::Statistics&)>& observe) {
  together(ranks_, [&] {
    std::error_code failure;
    create_directories(input_.folder, failure);
    if (access((input_.folder / ".").c_str(), W_OK) != 0)
      throw InputError({input_.folder.string()}, "datadir is not a folder that can be written in");
  });
  // A run that fails must not leave an earlier one's result to pass for its own.
  if (ranks_.is_root() && !input_.restart) remove(input_.folder / "flow.json");
  start();
  while (true) {
    const flow::Statistics& now = convection_->history().back();
    observe(now);
    const bool is_last = now.step >= input_.last_step ||
                         (input_.wall_limit < flow::unlimited && ranks_.max(clock_.seconds()) > input_.wall_limit);
    write_output(is_last);
    if (is_last) return;
    const Stopwatch watch;
    convection_->advance();
    seconds_.steps += watch.seconds();
    ++steps_taken_;
  }
}

void FlowRun::write_output(bool is_last) {
  const Stopwatch watch;
  const int step = convection_->history().back().step;
  const bool is_shown = is_last || step % input_.output_spacing == 0;
  const bool is_kept = steps_taken_ > 0 && (is_last || step % input_.checkpoint_spacing == 0);
  if (is_kept) flow::write_checkpoint(input_.checkpoint(step), *convection_);
  if (is_shown) write_flow_step(input_, *convection_);
  if (is_last && input_.writes_earth_model)
    write_flow_as_model(input_.folder / fmt::format("{}.model.{}.txt", input_.name, step), input_, *convection_);
  seconds_.output += watch.seconds();
  if (!is_shown && !is_kept) return;
  write_flow_history(input_, *convection_);
  if (ranks_.is_root()) write_record();
}

void FlowRun::write_record() const {
  const flow::Statistics& last = convection_->history().back();
  const flow::ShellMesh& mesh = convection_->mesh();
  const nlohmann::ordered_json record{{"format_version", 1},
                                      {"step", last.step},
                                      {"time", last.time},
                                      {"vrms", last.vrms},
                                      {"mean_temperature", last.mean_temperature},
                                      {"nusselt_top", last.nusselt_top},
                                      {"nusselt_bottom", last.nusselt_bottom},
                                      {"iterations", last.effort.iterations},
                                      {"passes", last.effort.passes},
                                      {"backend", device_->info().backend},
                                      {"device", device_->info().name},
                                      {"ranks", ranks_.size()},
                                      {"elements", mesh.surface().grid().cells().size() * mesh.layers()},
                                      {"device_bytes", device_->peak_bytes()},
                                      {"seconds",
                                       {{"mesh", seconds_.mesh},
                                        {"first_solve", seconds_.first_solve},
                                        {"step", steps_taken_ > 0 ? seconds_.steps / steps_taken_ : 0},
                                        {"output", seconds_.output},
                                        {"total", clock_.seconds()}}}};
  write_file(input_.folder / "flow.json", record.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace lehmann
