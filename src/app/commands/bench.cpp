/// `lehmann bench`: the table of docs/performance.md. Each job is a process of its own, timed from outside.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "app/benchmark_jobs.hpp"
#include "app/command.hpp"
#include "app/pending_device.hpp"
#include "app/run_record.hpp"
#include "base/stopwatch.hpp"
#include "formats/example.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

namespace files = std::filesystem;

/// A new folder within another, which is removed with all that it holds.
class BenchFolder {
 public:
  explicit BenchFolder(const files::path& parent) {
    std::string name = absolute(parent / "lehmann-bench-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
      throw InputError({parent}, "no folder can be made here", "a folder to write in");
    path = name;
  }
  BenchFolder(const BenchFolder&) = delete;
  BenchFolder& operator=(const BenchFolder&) = delete;
  ~BenchFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  files::path path;
};

/// Runs this program again, and returns its seconds.
double time_command(const files::path& folder, std::vector<std::string> words) {
  words.insert(words.begin(), "lehmann");
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0644);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const Stopwatch watch;
  pid_t child = 0;
  int status =
      posix_spawn(&child, files::read_symlink("/proc/self/exe").c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0 || waitpid(child, &status, 0) < 0 || status != 0) {
    throw std::runtime_error(
        fmt::format("`{}` failed:\n{}", fmt::join(words, " "), read_file(folder / "log", 1 << 24)));
  }
  return watch.seconds();
}

/// Bytes read and written in a second, by a plain copy that no cache holds.
double copy_bandwidth(Device& device) {
  constexpr std::size_t bytes = 1 << 29;
  const DeviceBuffer<std::byte> from(device, bytes, "bandwidth's test");
  DeviceBuffer<std::byte> to(device, bytes, "bandwidth's test");
  double best = 0;
  for (int trial = 0; trial < 5; ++trial) {
    device.synchronize();
    const Stopwatch watch;
    to.copy(from, 0, 0, bytes);
    device.synchronize();
    best = std::max(best, 2 * bytes / watch.seconds());
  }
  return best;
}

/// The usual run, those with one of the texts in their titles, and what they read.
std::vector<BenchmarkJob> chosen_jobs(std::vector<BenchmarkJob> jobs, const std::vector<std::string>& texts) {
  const auto is_named = [&](const BenchmarkJob& job) {
    return texts.empty() || std::ranges::any_of(texts, [&](const std::string& text) {
             return lower_case(job.title).contains(lower_case(text));
           });
  };
  std::set<std::string> needed{jobs.front().folder};
  for (const BenchmarkJob& job : jobs) {
    if (is_named(job)) needed.insert(job.earlier.begin(), job.earlier.end());
  }
  std::erase_if(jobs, [&](const BenchmarkJob& job) { return !is_named(job) && !needed.contains(job.folder); });
  return jobs;
}

void print_benchmarks(const Arguments& arguments) {
  const BenchFolder scratch(arguments.text_or("--scratch", files::temp_directory_path()));
  write_example_run_directory(scratch.path / "device");
  const std::string& backend = arguments.text("--backend");
  const std::shared_ptr<Backend> device = PendingDevice({scratch.path / "device", backend}, {}).backend();
  const bool on_gpu = device->info().is_gpu;
  const BenchmarkSize size{
      arguments.text("--nex").empty() ? (on_gpu ? 96 : 16) : static_cast<int>(arguments.number("--nex", 16, 2048)),
      arguments.number("--minutes", 1, 1e4)};
  fmt::print("{}; a copy moves {:.0f} GB/s. NEX {}, {} minutes.\n\n", device_line(device->info()),
             copy_bandwidth(*device) / 1e9, size.nex, size.minutes);
  fmt::print("| Job | Whole (s) | Loops (s) | Element-step (ns) | The rest, in usual loops |\n|---|---|---|---|---|\n");

  const files::path models = absolute(files::path(arguments.text("--models")));
  double usual_loop = 0;
  for (BenchmarkJob& job : chosen_jobs(benchmark_jobs(size), arguments.list("--only"))) {
    const auto is_absent = [&](const std::string& name) { return !is_directory(models / name); };
    if (std::ranges::any_of(job.model_folders, is_absent)) {
      fmt::print("| {} | needs {} in --models | | | |\n", job.title, fmt::join(job.model_folders, ", "));
      continue;
    }
    const files::path run = scratch.path / job.folder;
    remove_all(run);
    write_example_run_directory(run);
    for (const std::string& name : job.model_folders) create_directory_symlink(models / name, run / "DATA" / name);
    if (job.prepare) job.prepare(run);
    const bool takes_backend = job.arguments[0] != "field" || job.arguments[1] == "smooth";
    if (takes_backend) job.arguments.insert(job.arguments.end(), {"--backend", backend});

    const double whole = time_command(run, job.arguments);
    const std::optional<LoopTimes> loops = read_loop_times(run);
    if (usual_loop == 0 && loops) usual_loop = loops->seconds;
    fmt::print("| {} | {:.1f} | {} | {:.2f} |\n", job.title, whole,
               loops ? fmt::format("{:.1f} | {:.1f}", loops->seconds, loops->nanoseconds_per_element_step) : "|",
               (whole - (loops ? loops->seconds : 0)) / usual_loop);
    std::fflush(stdout);
  }
}

void bench(const Arguments& arguments) {
  arguments.on_root([&] {
    if (arguments.ranks.size() > 1) throw InputError({}, "lehmann bench starts its own jobs", "one rank");
    print_benchmarks(arguments);
  });
}

const Registration bench_registration(
    Section::tools,
    {{"bench",
      "Time the solver and all that surrounds it on this machine, and print the table",
      {backend_parameter("Where to compute", "auto"),
       {"--nex", "The accuracy (default: 96 on a GPU, 16 on the CPU)", ""},
       {"--minutes", "The length of the record", "60"},
       {"--models", "The folder that holds those of the 3-D models, such as s362ani", "DATA"},
       {.name = "--only",
        .help = "Only the jobs with this text in their titles; may be repeated",
        .fallback = "",
        .repeats = true},
       {"--scratch", "Where to keep the jobs' files meanwhile (default: the system's temporary folder)", ""}},
      bench}});

}  // namespace
}  // namespace lehmann
