/// libFuzzer's entries. utils/fuzz sets FUZZ_TARGET, FUZZ_CORPUS and FUZZ_SECONDS, and starts it in an empty folder.
#include <fmt/format.h>
#include <glob.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fstream>

#include "formats/example.hpp"
#include "io/text.hpp"
#include "readers.hpp"

namespace lehmann::fuzz {
namespace {

constexpr std::size_t longest_seed = 1 << 16;
/// Of CPU time, which unlike libFuzzer's own limit means the same on a busy machine [s].
constexpr int longest_reading = 60;

const std::map<std::string, Target (*)()> targets{
    {"par_file", par_file_target},  {"sources", source_target},      {"stations", station_target},
    {"noise", noise_target},        {"radial", radial_model_target}, {"models", model_text_target},
    {"grids", grid_target},         {"traces", trace_target},        {"records", record_target},
    {"stored", stored_file_target}, {"fdtd", fdtd_target},           {"flow", flow_target}};

Target readers;
double seconds_allowed = 0;

std::string variable(const char* name) {
  if (const char* value = std::getenv(name)) return value;
  throw std::runtime_error(fmt::format("{} is not set: start this program through utils/fuzz", name));
}

}  // namespace

std::string contents(const std::filesystem::path& path) { return read_file(path, std::size_t{1} << 30); }

std::vector<std::string> seeds(const std::vector<std::string>& patterns) {
  std::vector<std::string> texts;
  for (const std::string& pattern : patterns) {
    glob_t found{};
    glob((LEHMANN_SOURCE_DIR "/" + pattern).c_str(), 0, nullptr, &found);
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc))
      texts.push_back(contents(path).substr(0, longest_seed));
    globfree(&found);
  }
  return texts;
}

std::string put(const std::filesystem::path& path, std::string_view bytes) {
  if (path.has_parent_path()) create_directories(path.parent_path());
  std::filesystem::remove(path);  // a file system may write a truncated file straight to the disk
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

Reader existing_file(const std::filesystem::path& file, const std::function<void()>& read) {
  const std::string whole = contents(file);
  return {{whole}, [=](const std::string& bytes) {
            put(file, bytes);
            const auto restore = [&](const std::string* text) { put(file, *text); };
            const std::unique_ptr<const std::string, decltype(restore)> guard(&whole, restore);
            read();
          }};
}

std::string confined(std::string text) {
  std::replace(text.begin(), text.end(), '/', '_');
  return text;
}

RunDirectory example_run(const std::vector<std::string>& overrides, GivenInput given) {
  static const RunDirectory first = read_run_directory(".");
  given.model = &first.model;
  return read_run_directory(".", overrides, given);
}

}  // namespace lehmann::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  using namespace lehmann::fuzz;
  lehmann::write_example_run_directory(".");
  readers = targets.at(variable("FUZZ_TARGET"))();
  seconds_allowed = std::stod(variable("FUZZ_SECONDS"));
  for (std::size_t r = 0; r < readers.size(); ++r) {
    for (std::size_t s = 0; s < readers[r].seeds.size(); ++s) {
      put(fmt::format("{}/seed-{}-{}", variable("FUZZ_CORPUS"), r, s), static_cast<char>(r) + readers[r].seeds[s]);
    }
    // A reader whose first seed is refused would be fuzzed no further than that refusal.
    readers[r].read(readers[r].seeds.at(0));
  }
  std::signal(SIGVTALRM, [](int /*signal*/) { std::abort(); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace lehmann::fuzz;
  if (size == 0) return 0;
  const itimerval limit{.it_value = {.tv_sec = longest_reading}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  try {
    readers[static_cast<unsigned char>(bytes[0]) % readers.size()].read({bytes + 1, size - 1});
  } catch (const lehmann::InputError&) {
  }
  if (static_cast<double>(std::clock()) > seconds_allowed * CLOCKS_PER_SEC) std::raise(SIGUSR1);  // a graceful end
  return 0;
}
// NOLINTEND(readability-identifier-naming)
