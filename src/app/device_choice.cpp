#include "app/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.hpp"

namespace lehmann {
namespace {

/// What a run asks of its device.
struct Wish {
  std::vector<std::string_view> backends{"cuda", "opencl"};  ///< The first one that has such a device is taken.
  bool needs_gpu = true;
  std::string platform, name;  ///< Parts of the names, in lower case.
};

std::string name_part(const Parameters& parameters, std::string_view key) {
  const std::string& text = parameters.text(key);
  return parameters.flag("GPU_MODE") && text != "*" ? lower_case(text) : "";
}

Wish wish_of(std::string_view backend, const Parameters& parameters) {
  if (backend.empty() && parameters.flag("GPU_MODE")) {
    const int runtime = parameters.integer("GPU_RUNTIME");
    backend = runtime == 1 ? "cuda" : runtime == 2 ? "opencl" : "";
  }
  Wish wish{.platform = name_part(parameters, "GPU_PLATFORM"), .name = name_part(parameters, "GPU_DEVICE")};
  if (!parameters.text("DEVICE").empty()) wish.name = lower_case(parameters.text("DEVICE")), wish.needs_gpu = false;
  if (backend == "cuda" || backend == "opencl") wish.backends = {backend}, wish.needs_gpu = false;
  return wish;
}

std::vector<std::string> comma_list(std::string text) {
  std::ranges::replace(text, ',', ' ');
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

/// Nothing, unless `list` holds only the numbers of these devices: 100 is more likely a part of a name.
std::vector<DeviceInfo> devices_by_number(const std::vector<DeviceInfo>& devices, const std::string& list) {
  std::vector<DeviceInfo> named;
  for (const std::string& word : comma_list(list)) {
    const auto found =
        std::ranges::find_if(devices, [&](const DeviceInfo& device) { return std::to_string(device.index) == word; });
    if (found == devices.end()) return {};
    named.push_back(*found);
  }
  return named;
}

std::vector<DeviceInfo> suitable_devices(const Wish& wish, const DeviceFinder& find) {
  const auto has = [](const std::string& text, const std::string& part) { return lower_case(text).contains(part); };
  for (const std::string_view backend : wish.backends) {
    std::vector<DeviceInfo> devices = find(backend);
    if (std::vector<DeviceInfo> named = devices_by_number(devices, wish.name); !named.empty()) return named;
    if (wish.name.size() == 1) continue;  // a number that is too large, which almost any name would hold
    std::erase_if(devices, [&](const DeviceInfo& device) {
      return !has(device.name, wish.name) || (backend == "opencl" && !has(device.platform, wish.platform));
    });
    const bool has_gpu = std::ranges::any_of(devices, [](const DeviceInfo& one) { return one.is_gpu; });
    if (has_gpu || wish.needs_gpu) std::erase_if(devices, [](const DeviceInfo& device) { return !device.is_gpu; });
    if (!devices.empty()) return devices;
  }
  return {};
}

InputError missing_device(const std::string& backend, const Parameters& parameters, const DeviceFinder& find) {
  std::vector<std::string> asked;
  if (!backend.empty()) asked.push_back("--backend " + backend);
  for (const std::string_view key : {"GPU_MODE", "GPU_RUNTIME", "GPU_PLATFORM", "GPU_DEVICE"}) {
    if (parameters.flag("GPU_MODE") && parameters.is_given(key)) asked.push_back(parameters.statement(key));
  }
  if (!parameters.text("DEVICE").empty()) asked.push_back(parameters.statement("DEVICE"));
  std::string existing = "the CPU (--backend cpu, or GPU_MODE = .false.)";
  for (const std::string_view other : Wish().backends) {
    for (const DeviceInfo& device : find(other)) existing += "\n             " + device_line(device);
  }
  return {parameters.flag("GPU_MODE") ? parameters.place("GPU_MODE") : Place{},
          fmt::format("no device here suits {}", fmt::join(asked, ", ")), existing};
}

}  // namespace

DeviceChoice choose_device(const std::string& backend, const Parameters& parameters, NodePlace place,
                           const DeviceFinder& find) {
  if (backend == "cpu") return {};
  const std::vector<DeviceInfo> devices = suitable_devices(wish_of(backend, parameters), find);
  const bool is_named = !parameters.text("DEVICE").empty();
  const bool is_up_to_file = backend.empty() && !is_named && parameters.is_given("GPU_MODE");
  if (devices.empty()) {
    const bool is_needed = is_up_to_file ? parameters.flag("GPU_MODE") : !backend.empty() && backend != "auto";
    if (is_needed || is_named) throw missing_device(backend, parameters, find);
    return {};
  }
  if (is_up_to_file && !parameters.flag("GPU_MODE")) {
    return {.hint =
                fmt::format("GPU_MODE = .false. leaves the {} idle: --backend auto would use it.", devices[0].name)};
  }
  const int count = static_cast<int>(devices.size()), turn = place.rank % count;
  return {devices[turn], (place.ranks - turn + count - 1) / count};
}

Stages compared_stages(const Parameters& parameters) {
  Stages stages;
  for (const std::string& word : comma_list(lower_case(parameters.text("COMPARE_WITH_CPU")))) {
    const auto* const name = std::ranges::find(stage_names, word);
    if (name == stage_names.end() && word != "all") {
      throw InputError(parameters.place("COMPARE_WITH_CPU"), fmt::format("COMPARE_WITH_CPU has no stage \"{}\"", word),
                       fmt::format("all, {}", fmt::join(stage_names, ", ")));
    }
    word == "all" ? stages.set() : stages.set(name - stage_names.begin());
  }
  return stages;
}

std::string device_line(const DeviceInfo& device) {
  return fmt::format("{} {}: {}{}, {}", device.backend, device.index, device.name,
                     device.platform.empty() ? "" : " (" + device.platform + ")",
                     bytes_text(static_cast<double>(device.memory)));
}

std::string bytes_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace lehmann
