#include "app/reports.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <cstdio>

#include "app/adjoint_input.hpp"
#include "app/events.hpp"
#include "app/failures.hpp"
#include "app/input.hpp"
#include "app/needs.hpp"
#include "app/scaling.hpp"
#include "base/progress.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/devices.hpp"

namespace lehmann {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_needs(const Needs& needs, int cores) {
  fmt::print("Mesh     {} elements; about {:.0f} steps of {:.2g} s\n", needs.elements, needs.steps, needs.time_step);
  const MemoryNeeds& memory = needs.memory;
  fmt::print("On a GPU {} on the device and {} on the host; about {} on one H100\n", bytes_text(memory.device),
             bytes_text(needs.total(memory.beside_gpu)), duration_text(needs.seconds_on_gpu()));
  fmt::print("On a CPU {}; about {} on {}\n", bytes_text(needs.total(memory.on_cpu)),
             duration_text(needs.seconds_on_cores(cores)), counted(cores, "core"));
  if (memory.spare_frames > 0) {
    fmt::print("Kernels  take {} more, if it is free, to keep the forward field; they rebuild what does not fit\n",
               bytes_text(memory.spare_frames));
  }
}

RunDirectory checked_event(const Request& request) {
  RunDirectory run = read_input(request);
  read_whole_adjoint_input(run);
  return run;
}

/// Of several events it checks all, and returns the first.
RunDirectory checked_input(const Request& request) {
  const EventList events = plan_events(request).list;
  if (events.size() == 0) return checked_event(request);
  const RunDirectory planet = read_input(planet_request(request, events, 0));
  std::optional<RunDirectory> first;
  Diagnostics diagnostics;
  for (std::size_t event = 0; event < events.size(); ++event) {
    collect_errors(diagnostics, [&] {
      Request own = event_request(request, events, event);
      own.given.model = &planet.model;
      RunDirectory run = checked_event(own);
      if (!first) first.emplace(std::move(run));
    });
  }
  diagnostics.throw_errors();
  fmt::print("Events   {}; what follows is for {} on all ranks\n", events.size(), events.folder(0).string());
  return std::move(first).value();
}

}  // namespace

void introduce(const RunDirectory& run) {
  for (const std::string& warning : run.warnings) fmt::print(stderr, "{}\n", warning);
  const auto [shortest, longest] = valid_periods(run.physics);
  fmt::print("Model    {} in {}, NEX {} by {}\n", run.parameters.text("MODEL"), counted(run.mesh.chunks, "chunk"),
             run.mesh.nex_xi, run.mesh.nex_eta);
  fmt::print("Record   {} and {}, {:.4g} minutes\n", counted(run.sources.size(), "source"),
             counted(run.stations.size(), "station"), run.output_grid.end() / 60);
  fmt::print("Periods  valid from {:.1f} to {:.0f} s\n", shortest, longest);
  std::fflush(stdout);
}

void check_run(const Request& request, const Communicator& ranks, int planned_ranks) {
  const RunDirectory run = checked_input(request);
  introduce(run);
  const Needs needs = estimate_needs(run, planned_ranks > 0 ? planned_ranks : ranks.size());
  print_needs(needs, planned_ranks > 0 ? planned_ranks : omp_get_max_threads() * ranks.size());
  if (planned_ranks > 0) return fmt::print("{}The input has no errors.\n", scaling_report(run, needs));

  std::string trouble;
  try {
    const DeviceChoice choice =
        choose_device(request.backend, run.parameters, {ranks.rank_on_node(), ranks.ranks_on_node()}, find_devices);
    fmt::print("Device   {}\n", device_line(choice.device.value_or(describe_cpu())));
    if (!choice.hint.empty()) fmt::print("{}\n", choice.hint);
    if (const std::optional<Shortage> shortage = find_shortage(run, needs, choice, ranks)) {
      trouble = fmt::format("{}\n    would fit: {}", shortage->fault, shortage->remedy);
    }
  } catch (const InputError& miss) {
    trouble = miss.what();
  }
  fmt::print("The input has no errors.\n");
  std::fflush(stdout);
  if (!trouble.empty()) fmt::print(stderr, "warning: it cannot run here as it is:\n{}\n", trouble);
}

void list_devices() {
  fmt::print("{}\n", device_line(describe_cpu()));
  for (const std::string_view backend : {"cuda", "opencl"}) {
    const std::vector<DeviceInfo> devices = find_devices(backend);
    for (const DeviceInfo& device : devices) fmt::print("{}\n", device_line(device));
    if (devices.empty()) fmt::print("{}: {}\n", backend, is_built_with(backend) ? "none found" : "not in this build");
  }
}

}  // namespace lehmann
