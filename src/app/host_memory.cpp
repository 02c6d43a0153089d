#include "app/host_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "cpu/cpu_backend.hpp"
#include "formats/fields.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

/// What follows `label` at the start of a line in one of the kernel's files, if it is a number.
std::optional<double> system_number(const std::filesystem::path& path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return leading_number(trimmed(std::string_view(line).substr(label.size())));
  }
  return std::nullopt;
}

double own_bytes(std::string_view label) { return 1024 * system_number("/proc/self/status", label).value_or(0); }

/// Where a version of control groups keeps the figures of memory.
struct GroupFiles {
  std::string_view controller, folder, limit, in_use;
};
constexpr std::array<GroupFiles, 2> group_files{
    {{"::/", "sys/fs/cgroup", "memory.max", "anon "},
     {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}}};

}  // namespace

double resident_bytes() { return own_bytes("VmRSS:"); }
// getrusage would count what the parent held when it started this process.
double peak_resident_bytes() { return own_bytes("VmHWM:"); }

MemoryCap node_memory(const std::filesystem::path& root) {
  const auto all = static_cast<double>(describe_cpu().memory);
  MemoryCap cap{all, 1024 * system_number(root / "proc/meminfo", "MemAvailable:").value_or(all / 2 / 1024),
                "this machine"};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const GroupFiles& files : group_files) {
      const std::size_t at = line.find(files.controller);
      if (at == std::string::npos) continue;
      // The limits of the groups above hold too.
      for (std::filesystem::path group = line.substr(at + files.controller.size());; group = group.parent_path()) {
        const std::filesystem::path folder = root / files.folder / group;
        if (const std::optional<double> limit = system_number(folder / files.limit)) {
          cap.room = std::min(cap.room, *limit - system_number(folder / "memory.stat", files.in_use).value_or(0));
          if (*limit < cap.bytes) cap.bytes = *limit, cap.holder = "this job's control group";
        }
        if (!group.has_relative_path()) break;
      }
    }
  }
  return cap;
}

MemoryCap process_memory() {
  double room = std::numeric_limits<double>::infinity();
  for (const auto& [resource, label] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    room = std::min(room, static_cast<double>(limit.rlim_cur) - own_bytes(label));
  }
  return {room + resident_bytes(), room, "a process under this ulimit"};
}

}  // namespace lehmann
