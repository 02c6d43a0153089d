/// What one run leaves for another: traces, slices, and the files of our own formats.
#include <fmt/format.h>

#include <numeric>

#include "formats/adjoint_sources.hpp"
#include "formats/checkpoint_file.hpp"
#include "formats/comparison.hpp"
#include "formats/forward_state.hpp"
#include "formats/kernel_output.hpp"
#include "formats/noise_distribution.hpp"
#include "formats/noise_field_file.hpp"
#include "formats/regular_kernels.hpp"
#include "formats/seismograms.hpp"
#include "formats/slice_share.hpp"
#include "io/fortran_records.hpp"
#include "readers.hpp"

namespace lehmann::fuzz {
namespace {

std::string records_of(std::span<const float> values, int count) {
  std::string bytes;
  for (int record = 0; record < count; ++record) append_record(bytes, bytes_of(values));
  return bytes;
}

}  // namespace

Target trace_target() {
  const std::vector<std::string> keys{"RECORD_LENGTH_IN_MINUTES=1", "OUTPUT_SEISMOS_SAC_BINARY=.true."};
  const GivenInput station{.stations = InputText{"STATIONS", "A XX 10 20 0 0\n"}};
  static const RunDirectory run = example_run(keys, station);
  static const std::vector<int> first{0};
  create_directories(run.output_folder());
  SeismogramWriter(run, {}, first).write([](int) {
    const std::vector<float> samples(run.output_grid.samples, 1e-6F);
    return Seismogram{{samples, samples, samples}};
  });
  const std::string channel = "XX.A.MXZ";
  put("SAC/OBSERVED/" + channel + ".sac", contents(run.output_folder() / (channel + ".sem.sac")));
  put("OBSERVED/" + channel + ".ascii", seeds({"tests/fuzz/seeds/trace"}).at(0));
  put("SEM/" + channel + ".adj", contents(run.output_folder() / (channel + ".sem.ascii")));
  put("windows", "XX.A Z 10 40 0.5\nXX.A z 5, 30 # a remark\n");
  put("DATA/kl_reg_grid.txt", "# steps\n2.0 2.0\n6371.0 1\n6321.0 2\n");

  const auto checked = [](auto read) {
    return [=] {
      Diagnostics diagnostics;
      read(diagnostics);
      diagnostics.throw_errors();
    };
  };
  const auto observations = [&](const std::string& key) {
    return checked([compared = example_run({keys[0], key}, station)](Diagnostics& diagnostics) {
      check_observed_coverage(compared, read_observations(compared, first, diagnostics), diagnostics);
    });
  };
  return {existing_file("SAC/OBSERVED/" + channel + ".sac", observations("OBSERVED_PATH=SAC/OBSERVED")),
          existing_file("OBSERVED/" + channel + ".ascii", observations("OBSERVED_PATH=OBSERVED")),
          existing_file("windows", observations("WINDOW_FILE=windows")),
          existing_file("SEM/" + channel + ".adj",
                        checked([](Diagnostics& said) { read_adjoint_sources(run, first, said); })),
          existing_file("DATA/kl_reg_grid.txt", checked([](Diagnostics& said) { read_regular_grid(run, said); }))};
}

Target record_target() {
  static const RunDirectory run = example_run();
  static const SliceFiles slice{"slices"};
  create_directories(slice.folder);
  std::vector<float> points;
  std::vector<std::int32_t> numbers(slice_points_per_element);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const int n : numbers) {
    for (const int index : {n % 5, n / 5 % 5, n / 25 + 600}) points.push_back(10.0F * static_cast<float>(index));
  }
  slice.write_mesh(points, numbers, 6371);
  slice.write_values("vs", std::vector<float>(slice_points_per_element, 4));
  put("list", "0\n");
  const auto read_slices = [] {
    SliceShare share(slice.folder, "vs", slice.region);
    share.keep_listed("list");
    const FieldMesh mesh = share.read_mesh(slice.folder, 6371);
    inner_product(point_volumes(mesh), share.read(slice.folder, "vs"), share.read(slice.folder, "vs"));
  };

  const std::vector<float> few{1, 0.5, 0.25};
  const std::string strength = put(SliceFiles{kernel_folder(run)}.path("mask_noise"), records_of(few, 1));
  const std::string places = put("NOISE_TOMOGRAPHY/mask_noise.bin", records_of(few, 6));
  const auto read_noise = [] { check_noise_distribution(run); };
  return {existing_file(slice.path(slice_mesh_name), read_slices), existing_file(slice.path("vs"), read_slices),
          existing_file("list", read_slices), existing_file(strength, read_noise), existing_file(places, read_noise)};
}

Target stored_file_target() {
  static const RunDirectory run = example_run();
  static std::array<std::byte, 16> array{};
  const auto transfer = [](ArrayStore& store) {
    store.select("field", array.size());
    store.transfer(0, array);
  };
  write_checkpoint(checkpoint_path(run), {0.5, 0.25, 10, {{"NEX_XI", "16"}}}, {}, transfer);
  write_forward_state(run);

  put("NOISE_TOMOGRAPHY/S_squared", seeds({"tests/fuzz/seeds/trace"}).at(0));
  put("NOISE_TOMOGRAPHY/irec_main_noise", "1"), put("NOISE_TOMOGRAPHY/nu_main", "0\n0\n1");
  static const RunDirectory noise = example_run({"NOISE_TOMOGRAPHY=1", "RECORD_LENGTH_IN_MINUTES=5"});
  static SurfaceShare share(Mesh(run.mesh, run.model.earth, {}, 0, 100), {});
  share.count = share.total = 1;
  GeneratingField field{.frames = LargeVector<FaceFrame>(1, FaceFrame{})};
  field.sampling.count = 1;
  write_generating_field(noise, field, share, {});

  return {existing_file(checkpoint_path(run),
                        [=] {
                          StoredCheckpoint checkpoint(checkpoint_path(run), {});
                          transfer(checkpoint);
                        }),
          existing_file(kernel_folder(run) / "proc000000_save_forward_arrays.bin", [] { check_forward_state(run); }),
          existing_file(kernel_folder(run) / "proc000000_noise_surface_movie.bin",
                        [] { read_generating_field(noise, share); }),
          // Checksums keep most changes from the settings in these files and in mesh.h5.
          {{recipe_text(result_recipe(run))},
           [now = result_recipe(run)](const std::string& bytes) { recipe_changes(parse_recipe(bytes), now); }}};
}

}  // namespace lehmann::fuzz
