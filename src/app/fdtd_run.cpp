#include "app/fdtd_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/progress.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/devices.hpp"

namespace lehmann {
namespace {

FdtdDeviceWish read_device_wish(NamedArguments& arguments) {
  const auto code = static_cast<int>(arguments.number(
      "COMPUTING_BACKEND", 1, [](double value) { return value != 3 && value != 4 && std::abs(value) < 1e9; },
      "0 for the CPU, 1 for CUDA or 2 for OpenCL: there is no Metal or MLX"));
  const std::vector<std::string> names = arguments.texts("DefaultGPUDeviceName", {});
  // TITAN is BabelViscoFDTD's default, and says nothing of what the user has.
  return {code == 1   ? "cuda"
          : code == 2 ? "opencl"
                      : "cpu",
          names.empty() || names[0] == "TITAN" ? "" : names[0],
          arguments.integer("DefaultGPUDeviceNumber", 0, 0, 1000)};
}

/// The one that is named in full, or else all whose names contain the wish's, starting with the preferred one.
std::vector<DeviceInfo> devices_as_wished(const FdtdDeviceWish& wish, std::vector<DeviceInfo> devices) {
  const auto name_of = [](const DeviceInfo& device) { return fdtd_device_names({device})[0]; };
  for (const DeviceInfo& device : devices) {
    if (name_of(device) == wish.name) return {device};
  }
  std::erase_if(devices, [&](const DeviceInfo& device) { return !name_of(device).contains(wish.name); });
  const auto numbered = std::ranges::find_if(devices, [&](auto& one) { return one.index == wish.number; });
  if (wish.backend == "cuda" && numbered == devices.end()) return {};
  if (wish.backend == "cuda" || wish.number > 0) std::ranges::rotate(devices, numbered);
  const bool has_gpu = std::ranges::any_of(devices, std::mem_fn(&DeviceInfo::is_gpu));
  if (has_gpu && wish.name.empty() && wish.number == 0) std::erase_if(devices, std::not_fn(&DeviceInfo::is_gpu));
  return devices;
}

}  // namespace

std::vector<std::string> fdtd_device_names(const std::vector<DeviceInfo>& devices) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const DeviceInfo& device : devices) names.push_back(fmt::format("{}:{}", device.index, device.name));
  return names;
}

std::optional<DeviceInfo> choose_fdtd_device(const FdtdDeviceWish& wish, NodePlace place, const DeviceFinder& find) {
  if (wish.backend == "cpu") return {};
  for (const std::string backend : {"cuda", "opencl"}) {
    if (wish.backend != backend && wish.backend != "auto") continue;
    const std::vector<DeviceInfo> devices = devices_as_wished(wish, find(backend));
    if (!devices.empty() && (wish.backend != "auto" || devices[0].is_gpu)) return devices[place.rank % devices.size()];
  }
  if (wish.backend == "auto") return {};
  std::string existing = "the CPU (COMPUTING_BACKEND = 0, or --backend cpu)";
  for (const std::string backend : {"cuda", "opencl"}) {
    for (const std::string& name : fdtd_device_names(find(backend))) {
      existing += fmt::format("\n             {}: \"{}\"", backend, name);
    }
  }
  throw InputError({},
                   fmt::format("no {} device here has the number {}{}", wish.backend, wish.number,
                               wish.name.empty() ? "" : fmt::format(" and \"{}\" in its name", wish.name)),
                   existing);
}

FdtdRun::FdtdRun(NamedArguments& arguments, const std::string& backend, const Communicator& ranks,
                 const InStep& in_step)
    : is_single_(arguments.flag("USE_SINGLE", true)),
      is_silent_(arguments.number("SILENT", 0, [](double) { return true; }, "0 or 1") != 0) {
  const auto open = [wish = backend.empty() ? read_device_wish(arguments) : FdtdDeviceWish{backend},
                     place = NodePlace{ranks.rank_on_node(), ranks.ranks_on_node()}] {
    const std::optional<DeviceInfo> chosen = choose_fdtd_device(wish, place, find_devices);
    return chosen ? open_device(*chosen) : nullptr;
  };
  std::future<std::unique_ptr<Backend>> opened = std::async(std::launch::async, open);
  problem_ = read_fdtd_problem(arguments, ranks, in_step);
  plan_.emplace(problem_, ranks);
  in_step([&] { device_ = opened.get(); });
  if (!device_) device_ = open_cpu();  // here, because OpenMP's number of threads is set for this thread alone

  memory_ = plan_->memory(is_single_ ? sizeof(float) : sizeof(double));
  for (fdtd::MemoryUse& use : memory_) use.bytes = ranks.sum(use.bytes);
}

FdtdRun::~FdtdRun() = default;

double FdtdRun::memory_bytes() const {
  double bytes = 0;
  for (const fdtd::MemoryUse& use : memory_) bytes += use.bytes;
  return bytes;
}

std::string FdtdRun::opening_report() const {
  const fdtd::Model& model = problem_.model;
  const int ranks = plan_->ranks.size();
  std::vector<std::string> parts;
  parts.reserve(memory_.size());
  for (const auto& [name, bytes] : memory_) parts.push_back(fmt::format("{} {}", name, bytes_text(bytes)));
  return fmt::format(
      "Grid     {} cells of {:g} m, {} steps of {:g} s, {} precision\n"
      "Device   {}{}\n"
      "Memory   {}, {:.1f} bytes a cell: {}\n",
      fmt::join(model.cells, " x "), model.spacing, problem_.steps, problem_.time_step,
      is_single_ ? "single" : "double", device_line(device_->info()),
      ranks > 1 ? fmt::format(", the first of {} ranks", ranks) : "", bytes_text(memory_bytes()),
      memory_bytes() / model.grid().cells(), fmt::join(parts, ", "));
}

std::string FdtdRun::closing_report(double loop_seconds) const {
  const double cell_steps = 1.0 * problem_.model.grid().cells() * problem_.model.copy_count() * problem_.steps;
  return fmt::format("Solved   in {}, {:.3g} ns a cell-step\n", duration_text(loop_seconds),
                     1e9 * loop_seconds / cell_steps);
}

}  // namespace lehmann
