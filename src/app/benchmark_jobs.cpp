#include "app/benchmark_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

/// Evenly over the globe, on a Fibonacci spiral.
void write_spread_stations(const Path& run, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    const double latitude = std::asin((2 * i + 1.0) / count - 1) / degree;
    text += fmt::format("S{} XX {:.4f} {:.4f} 0 0\n", i, latitude, std::fmod(i * 137.50776, 360) - 180);
  }
  write_file(run / "DATA/STATIONS", text);
}

/// The example's earthquake, as 200 by 50 patches of a fault that breaks from one end.
void write_fault(const Path& run) {
  const std::string example = read_file(run / "DATA/CMTSOLUTION", 1 << 20);
  const std::string head = example.substr(0, example.find("time shift")), moment = example.substr(example.find("Mrr"));
  std::string text;
  for (int along = 0; along < 200; ++along) {
    for (int down = 0; down < 50; ++down) {
      text +=
          fmt::format("{}time shift: {:.1f}\nhalf duration: 3\nlatitude: {:.3f}\nlongitude: {:.3f}\ndepth: {:.1f}\n{}",
                      head, 0.8 * along + 0.1 * down, 49 + 0.018 * along, 157 + 0.018 * down, 5 + 0.8 * down, moment);
    }
  }
  write_file(run / "DATA/CMTSOLUTION", text);
}

class JobList {
 public:
  explicit JobList(BenchmarkSize size) : size_(size) {}

  BenchmarkJob& simulate(std::string title, const std::string& command, const std::string& settings) {
    Words arguments{command};
    const std::string all =
        fmt::format("NEX_XI={0} NEX_ETA={0} RECORD_LENGTH_IN_MINUTES={1} {2}", size_.nex, size_.minutes, settings);
    const std::vector<std::string_view> words = split_words(all);
    for (auto word = words.begin(); word != words.end(); ++word) {
      const auto same_key = [&](std::string_view later) {
        return later.starts_with(word->substr(0, word->find('=') + 1));
      };
      if (std::none_of(word + 1, words.end(), same_key))
        arguments.insert(arguments.end(), {"--set", std::string(*word)});
    }
    return jobs.emplace_back(
        BenchmarkJob{std::move(title), arguments, [](const Path& run) { write_spread_stations(run, 130); }});
  }

  /// KERNELS stands for the folder of the gradient's kernels.
  void work_on_kernels(const std::string& title, std::string_view line) {
    Words arguments{"field"};
    for (const std::string_view word : split_words(line)) {
      arguments.emplace_back(word == "KERNELS" ? "../gradient/DATABASES_MPI" : word);
    }
    jobs.push_back({.title = "Field: " + title, .arguments = arguments, .earlier = {"usual", "gradient"}});
  }

  std::vector<BenchmarkJob> jobs;

 private:
  BenchmarkSize size_;
};

}  // namespace

std::vector<BenchmarkJob> benchmark_jobs(BenchmarkSize size) {
  const std::string switches = "ROTATION=T ELLIPTICITY=T TOPOGRAPHY=T OCEANS=T ", brief = "RECORD_LENGTH_IN_MINUTES=1 ";
  const std::string region = "NCHUNKS=1 CENTER_LATITUDE_IN_DEGREES=45 CENTER_LONGITUDE_IN_DEGREES=150 ";
  JobList list(size);
  list.simulate("The usual run: PREM with gravity and Q, 130 stations", "run", "").folder = "usual";
  list.simulate("S362ANI with every switch on", "run", switches + "MODEL=s362ani").model_folders = {"s362ani",
                                                                                                    "crust2.0"};
  list.simulate(
      "ak135-f with every switch on, at 7/8 of the NEX", "run",
      fmt::format("{0}MODEL=1D_ak135f_no_mud NEX_XI={1} NEX_ETA={1}", switches, std::max(16, size.nex * 7 / 8)));
  list.simulate("21 constants in the mantle and the inner core", "run", "MODEL=1D_transversely_isotropic_prem_acm_aic");
  list.simulate("One chunk of 60° by 35°, cut off at 670 km", "run",
                region + switches +
                    "ANGULAR_WIDTH_XI_IN_DEGREES=60 ANGULAR_WIDTH_ETA_IN_DEGREES=35 "
                    "REGIONAL_MESH_CUTOFF=T REGIONAL_MESH_CUTOFF_DEPTH=670");
  list.simulate("Two chunks", "run", region + switches + "NCHUNKS=2");

  list.simulate("A fault of 10,000 sources", "run", "").prepare = write_fault;
  list.simulate("100,000 stations for 1 minute, as HDF5", "run",
                brief + "DT=1 OUTPUT_SEISMOS_ASCII_TEXT=F OUTPUT_SEISMOS_HDF5=T")
      .prepare = [](const Path& run) { write_spread_stations(run, 100'000); };
  for (const std::string format : {"SAC_BINARY", "SAC_ALPHANUM", "ASDF", "HDF5", "3D_ARRAY"}) {
    list.simulate("Output: " + format, "run", "OUTPUT_SEISMOS_ASCII_TEXT=F OUTPUT_SEISMOS_" + format + "=T");
  }
  list.simulate("Movie of the surface", "run", "MOVIE_SURFACE=T");
  list.simulate("Movie of the upper 1,000 km", "run", "MOVIE_VOLUME=T");

  list.simulate("Mesh, with its file: PREM", "mesh", "").folder = "mesh";
  for (const auto& [model, folders] : {std::pair<std::string, Words>{"s362ani", {"s362ani", "crust2.0"}},
                                       {"s362ani_3DQ", {"s362ani", "crust2.0", "QRFSI12"}},
                                       {"s20rts", {"s20rts", "crust2.0"}},
                                       {"s40rts_crust1.0", {"s20rts", "s40rts", "crust1.0"}},
                                       {"sgloberani_aniso", {"sglobe"}},
                                       {"PPM", {"PPM", "crust2.0"}}}) {
    list.simulate("Mesh: " + model, "mesh", fmt::format("{}MODEL={}", switches, model)).model_folders = folders;
  }
  list.simulate("Reading a mesh, and 1 minute", "solve", brief + "LOCAL_PATH=../mesh/DATABASES_MPI").earlier = {"mesh"};

  BenchmarkJob& gradient = list.simulate("Gradient, with the Hessian and the model's slices", "gradient",
                                         "MODEL=1D_isotropic_prem OBSERVED_PATH=../usual/OUTPUT_FILES "
                                         "APPROXIMATE_HESS_KL=T SAVE_SOURCE_MASK=T SAVE_MESH_FILES=T");
  gradient.folder = "gradient";
  gradient.earlier = {"usual"};
  list.work_on_kernels("sum of three", "sum beta_kernel out KERNELS KERNELS KERNELS");
  list.work_on_kernels("smooth, Gaussian of 150 by 20 km", "smooth 150 20 beta_kernel KERNELS out");
  list.work_on_kernels("smooth, Laplacian", "smooth 150 20 beta_kernel KERNELS out --filter laplacian");
  list.work_on_kernels("clip", "clip 0 1 beta_kernel KERNELS out");
  list.work_on_kernels("mask", "mask beta_kernel KERNELS out");
  list.work_on_kernels("precondition", "precondition beta_kernel KERNELS out");
  list.work_on_kernels("dot", "dot beta_kernel KERNELS KERNELS");
  list.work_on_kernels("update", "update 0.01 vs KERNELS beta_kernel KERNELS out");
  list.work_on_kernels("interpolate", "interpolate beta_kernel KERNELS KERNELS KERNELS out");
  list.work_on_kernels("export", "export beta_kernel KERNELS kernel.vtkhdf");
  return std::move(list.jobs);
}

}  // namespace lehmann
