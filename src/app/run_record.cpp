#include "app/run_record.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "app/host_memory.hpp"
#include "app/input.hpp"
#include "app/needs.hpp"
#include "io/output_file.hpp"

namespace lehmann {

double RunRecord::nanoseconds_per_element_step() const {
  return 1e9 * loop_seconds / steps / (static_cast<double>(element_points) / points_of_standard_element);
}

void RunRecord::measure(const Device& used, HaloExchange& exchange, const Communicator& all) {
  peak_host_bytes = all.sum(peak_resident_bytes());
  peak_device_bytes = all.sum(static_cast<double>(used.peak_bytes()));
  const auto mean = [&](double value) { return all.sum(value) / all.size(); };
  const HaloTiming timing = exchange.timing();
  halo.timing = {mean(timing.hiding), mean(timing.exposed)};
  for (const Route route : {Route::direct, Route::borrowed, Route::staged}) {
    halo.partners.at(std::to_underlying(route)) = mean(exchange.messages().count(route));
  }
}

std::string RunRecord::memory_line() const {
  return fmt::format("peak memory of all ranks: {} on the host, {} on the device", bytes_text(peak_host_bytes),
                     bytes_text(peak_device_bytes));
}

std::filesystem::path run_record_path(const RunDirectory& run) { return run.output_folder() / "run.json"; }

void write_run_record(const RunDirectory& run, const RunRecord& record) {
  constexpr int format_version = 1;
  using Json = nlohmann::ordered_json;
  Json json;
  json["format_version"] = format_version;
  json["version"] = LEHMANN_VERSION;
  json["backend"] = record.device.backend;
  json["device"] = record.device.name;
  json["ranks"] = record.ranks;
  json["threads"] = omp_get_max_threads();
  json["elements"] = record.elements;
  json["element_points"] = record.element_points;
  json["time_step_s"] = record.time_step;
  json["steps"] = record.steps;
  json["valid_periods_s"] = valid_periods(run.physics);
  json["seconds"] = {{"mesh", record.mesh_seconds}, {"loop", record.loop_seconds}, {"total", record.total_seconds}};
  json["ns_per_element_step"] = record.nanoseconds_per_element_step();
  json["peak_memory_bytes"] = {{"host", static_cast<std::int64_t>(record.peak_host_bytes)},
                               {"device", static_cast<std::int64_t>(record.peak_device_bytes)}};
  if (record.ranks > 1) {
    const auto& [direct, borrowed, staged] = record.halo.partners;
    json["halo"] = {{"interior_s", record.halo.timing.hiding},
                    {"exposed_s", record.halo.timing.exposed},
                    {"partners", {{"direct", direct}, {"borrowed", borrowed}, {"staged", staged}}}};
  }
  if (record.misfit) json["misfit"] = *record.misfit;
  if (record.kernels) {
    json["adjoint_steps"] = record.kernels->steps;
    json["seconds"]["adjoint"] = record.kernels->seconds;
    json["kernel_budget_bytes"] = {{"frames", static_cast<std::int64_t>(record.kernels->device_budget)},
                                   {"checkpoints", static_cast<std::int64_t>(record.kernels->host_budget)}};
  }
  for (const auto& [key, setting] : run.parameters.settings()) {
    json["settings"][key] = std::visit([](const auto& value) { return Json(value); }, setting);
  }
  // A path in the Par_file need not be UTF-8.
  write_file(run_record_path(run), json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::optional<LoopTimes> read_loop_times(const std::filesystem::path& run_directory) {
  std::ifstream file(run_directory / "OUTPUT_FILES/run.json");
  if (!file) return {};
  const nlohmann::json json = nlohmann::json::parse(file);
  const nlohmann::json& seconds = json.at("seconds");
  return LoopTimes{seconds.value("loop", 0.0) + seconds.value("adjoint", 0.0), json.at("ns_per_element_step")};
}

}  // namespace lehmann
