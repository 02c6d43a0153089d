#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <random>

#include "example_run.hpp"
#include "formats/columns.hpp"
#include "formats/logs.hpp"
#include "formats/seismograms.hpp"
#include "formats/side_files.hpp"
#include "formats/slices.hpp"
#include "io/fortran_records.hpp"
#include "io/hdf5.hpp"

namespace lehmann {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using testing::StartsWith;

template <class T>
std::vector<T> values_in(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

/// One column of the lines of a text that are not comments.
template <class T = float>
std::vector<T> column_of(const std::string& text, std::size_t column) {
  std::vector<T> values;
  for (const Line& line : split_lines(text)) {
    if (!line.text.starts_with('#'))
      values.push_back(static_cast<T>(parse_number(split_words(line.text).at(column)).value()));
  }
  return values;
}

/// Three stations around a source at (0, 0), of which the second is dropped. The last lies due east.
class WrittenSeismograms : public testing::Test {
 protected:
  static constexpr int samples = 251;

  static std::vector<float> trace(int station, int component) {
    std::mt19937 random(16 * station + component);
    std::vector<float> values(samples);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1e-5, 1e-5)(random);
    return values;
  }

  void write(std::vector<std::string> keys, const std::vector<int>& local = {2, 0}, std::size_t batch_bytes = 1) const {
    example_.set_file("CMTSOLUTION", moment_source(2, 3, {0, 0, 10}));
    example_.set_file("STATIONS", "NORTH XX 20 0 100 5\nLOST XX 0 0 0 0\nE/1 YY 0 30 0 0\n");
    keys.push_back(fmt::format("NSTEP={}", samples));
    const RunDirectory run = example_.load(keys);
    const Communicator alone;
    const auto record = [&](int i) {
      Seismogram seismogram;
      for (int c = 0; c < 3; ++c) seismogram.displacement.at(c) = trace(local[i], c);
      for (int c = 0; c < 6; ++c) seismogram.strain.at(c) = trace(local[i], 3 + c);
      return seismogram;
    };
    SeismogramWriter(run, alone, local).write(record, batch_bytes);
  }

  [[nodiscard]] std::string output(const std::string& name) const { return example_.read("OUTPUT_FILES/" + name); }
  [[nodiscard]] hdf5::Group hdf5_output(const std::string& name) const {
    return hdf5::open_file(example_ / ("OUTPUT_FILES/" + name));
  }
  [[nodiscard]] std::set<std::string> output_names() const { return example_.names("OUTPUT_FILES"); }

 private:
  ExampleRun example_;
};

TEST_F(WrittenSeismograms, ByDefaultAreAsciiFilesOfTheKeptStations) {
  write({});
  EXPECT_THAT(output_names(),
              ElementsAre("XX.NORTH.MXE.sem.ascii", "XX.NORTH.MXN.sem.ascii", "XX.NORTH.MXZ.sem.ascii",
                          "YY.E%2F1.MXE.sem.ascii", "YY.E%2F1.MXN.sem.ascii", "YY.E%2F1.MXZ.sem.ascii"));
  EXPECT_EQ(column_of(output("YY.E%2F1.MXE.sem.ascii"), 1), trace(2, 1));
  EXPECT_EQ(column_of<double>(output("XX.NORTH.MXZ.sem.ascii"), 0).back(), 43.0);
}

TEST_F(WrittenSeismograms, HoldTheSameSamplesInEveryFormat) {
  write({"OUTPUT_SEISMOS_SAC_BINARY=T", "OUTPUT_SEISMOS_ASDF=T", "OUTPUT_SEISMOS_HDF5=T", "OUTPUT_SEISMOS_3D_ARRAY=T",
         "SAVE_ALL_SEISMOS_IN_ONE_FILE=T", "NTSTEP_BETWEEN_OUTPUT_SEISMOS=100"});
  write({"SAVE_ALL_SEISMOS_IN_ONE_FILE=T", "USE_BINARY_FOR_LARGE_FILE=T", "WRITE_SEISMOGRAMS_BY_MAIN=T"}, {0, 2},
        1 << 20);
  const std::vector<float> expected = trace(2, 2);

  EXPECT_EQ(values_in<float>(output("YY.E%2F1.MXZ.sem.sac").substr(632)), expected);
  EXPECT_EQ(hdf5_output("seismograms.h5").dataset("MXZ").read_rows<float>(1, 1), expected);
  const hdf5::Dataset waveform =
      hdf5_output("synthetic.h5")
          .dataset("Waveforms/YY.E%2F1/YY.E%2F1.S3.MXZ__2008-12-31T23:59:56__2009-01-01T00:00:43__synthetic");
  EXPECT_EQ(waveform.read<float>(), expected);
  EXPECT_EQ(waveform.integer("starttime"), 1'230'767'996'200'000'000);

  const std::string text = output("all_seismograms__node_00000.ascii"), title = "YY.E%2F1.MXZ.sem\n";
  EXPECT_THAT(text, StartsWith("XX.NORTH.MXN.sem\n"));
  EXPECT_EQ(column_of(text.substr(text.find(title) + title.size()), 1), expected);

  const std::string binary = output("all_seismograms__main.bin"), array = output("array_seismograms_node_00000.bin");
  const std::vector<std::string_view> records = split_records(binary, "binary");
  const std::vector<float> cube = values_in<float>(split_records(array, "array").at(0));
  ASSERT_EQ(records.size(), 6 * (samples + 1));
  ASSERT_EQ(cube.size(), 6 * samples);
  for (int n = 0; n < samples; ++n) {
    EXPECT_THAT(values_in<float>(records[5 * (samples + 1) + 1 + n]),
                ElementsAre(FloatNear(-4.5F + 0.19F * n, 1e-5), expected[n]));
    EXPECT_EQ(cube[6 * n + 5], expected[n]);
  }
  EXPECT_EQ(output("array_stations_node_00000.txt"), "# XX.NORTH\n# YY.E%2F1\n");
  EXPECT_EQ(output("seismogram_stats.txt"), " DT0= 0.19\n NSTEP0= 251\n DT= 0.19\n NSTEP= 251\n");
}

TEST_F(WrittenSeismograms, RadialPointsAwayAndTransverseToItsRightButStrainAndArrayStay) {
  write({"ROTATE_SEISMOGRAMS_RT=T", "SAVE_SEISMOGRAMS_STRAIN=T", "OUTPUT_SEISMOS_3D_ARRAY=T"}, {2});
  std::vector<float> south = trace(2, 0);
  for (float& value : south) value = -value;
  EXPECT_THAT(column_of(output("YY.E%2F1.MXR.sem.ascii"), 1), Pointwise(FloatNear(1e-12), trace(2, 1)));
  EXPECT_THAT(column_of(output("YY.E%2F1.MXT.sem.ascii"), 1), Pointwise(FloatNear(1e-12), south));
  EXPECT_EQ(column_of(output("YY.E%2F1.SNZ.sem.ascii"), 1), trace(2, 7));
  EXPECT_THAT(values_in<float>(output("array_seismograms_node_00000.bin").substr(4, 12)),
              Pointwise(FloatNear(1e-12), {trace(2, 0)[0], trace(2, 1)[0], trace(2, 2)[0]}));
}

TEST_F(WrittenSeismograms, MayBeNone) {
  write({"OUTPUT_SEISMOS_ASDF=T", "OUTPUT_SEISMOS_HDF5=T", "OUTPUT_SEISMOS_3D_ARRAY=T"}, {});
  EXPECT_THAT(hdf5_output("seismograms.h5").dataset("MXN").shape(), ElementsAre(0, samples));
  EXPECT_EQ(output("array_seismograms_node_00000.bin"), std::string(8, '\0'));
}

TEST(TimeColumn, HasTheDigitsThatStartAndIntervalNeed) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    const TimeGrid grid{-std::uniform_real_distribution(0.0, 100.0)(random), 1e-4 * (1 + trial * trial), 3};
    std::string text;
    TimeColumn(grid).append_lines(std::array{-1.17549435e-38F, -1.2345678e15F, -1.2345678e-4F}, text);
    const std::vector<double> times = column_of<double>(text, 0);
    EXPECT_NEAR(times[0], grid.start, 1e-9);
    EXPECT_NEAR(times[1] - times[0], grid.interval, 1.1e-9);
    EXPECT_THAT(column_of(text, 1), ElementsAre(-1.17549435e-38F, -1.2345678e15F, -1.2345678e-4F));
  }
}

TEST(Logs, CountThePeersStepsAndCloseOnlyOnSuccess) {
  const ExampleRun example;
  const RunDirectory run = example.load({"NSTEP=1200", "DT=1", "POISSON_SOLVER=1"});
  MesherLog(run, 1).finish(1234, 0.5);
  EXPECT_THAT(
      example.read("OUTPUT_FILES/output_mesher.txt"),
      AllOf(HasSubstr(" the time step of the solver will be DT = 1 "), HasSubstr("POISSON_SOLVER"),
            HasSubstr(" total number of elements in all slices: 1234\n"), HasSubstr(" End of mesh generation\n")));
  SolverLog log(run, 1);
  for (int step = -10; step < 500; ++step) log.report(3.0 * step, 1e-3, 1);
  log.finish(2);
  EXPECT_THAT(example.names("OUTPUT_FILES"),
              ElementsAre("output_mesher.txt", "output_solver.txt", "timestamp_forward000005",
                          "timestamp_forward000500", "timestamp_forward001000", "timestamp_forward001200"));
  EXPECT_THAT(example.read("OUTPUT_FILES/output_solver.txt"),
              AllOf(HasSubstr(" We have done 100.00 %"), HasSubstr(" End of the simulation\n")));
  const SolverLog next_run(run, 1);
  EXPECT_THAT(example.read("OUTPUT_FILES/output_solver.txt"), Not(HasSubstr("End of the simulation")));
  write_error_message(example.path(), 3, "unstable");
  EXPECT_THAT(example.read("OUTPUT_FILES/error_message000003.txt"), StartsWith(" unstable\n"));
}

TEST(SideFiles, DescribeTheKeptStationsAndTheSource) {
  const ExampleRun example;
  example.set_file("CMTSOLUTION", moment_source(0, 10, {0, 0, 637.1}));
  example.set_file("STATIONS", "LOST XX 0 0 0 0\nKEPT XX 0 90 12.5 0\n");
  const RunDirectory run =
      example.load({"NCHUNKS=1", "PRINT_SOURCE_TIME_FUNCTION=T", "RECORD_LENGTH_IN_MINUTES=1", "NPROC_XI=2"});
  write_side_files(run, {1});
  write_addressing(run);
  EXPECT_THAT(split_words(example.read("OUTPUT_FILES/STATIONS_FILTERED")),
              ElementsAre("KEPT", "XX", "0", "90", "12.5", "0"));
  EXPECT_THAT(example.read("OUTPUT_FILES/output_list_stations.txt"),
              HasSubstr("XX.KEPT epicentral distance 90.00000 deg"));
  EXPECT_THAT(example.read("OUTPUT_FILES/sr.vtk"),
              HasSubstr("2 float\n0.90000000 0.00000000 0.00000000\n0.00000000 1.00000000 0.00000000\n"));
  EXPECT_EQ(example.read("OUTPUT_FILES/addressing.txt"), " 0 1 0 0\n 1 1 1 0\n");
  EXPECT_NEAR(column_of(example.read("OUTPUT_FILES/plot_source_time_function.txt"), 1).back(), 1, 1e-6);

  // The rate of the smooth step has the spectrum M0 exp(-(pi f tau)²).
  const std::string spectrum = example.read("OUTPUT_FILES/plot_source_spectrum.txt");
  const double frequency = column_of(spectrum, 0).at(400), moment = 1e26 * std::sqrt(84);
  EXPECT_NEAR(column_of(spectrum, 1).at(400) / moment, std::exp(-std::pow(pi * frequency * 10 / 1.628, 2)), 1e-3);
}

TEST(SliceFiles, HaveThePeersRecords) {
  const ScratchFolder folder;
  const SliceFiles files{folder.path(), 12, SliceRegion::inner_core};
  std::vector<std::int32_t> numbers(250);
  numbers.back() = 1;
  files.write_mesh(std::array<float, 6>{1, 2, 3, 4, 5, 6}, numbers, 2);
  files.write_values("vs", std::vector<float>(250, 3.5));

  const std::string mesh = folder.read("proc000012_reg3_solver_data.bin"),
                    speeds = folder.read("proc000012_reg3_vs.bin");
  const std::vector<std::string_view> records = split_records(mesh, "mesh");
  ASSERT_EQ(records.size(), 6);
  EXPECT_THAT(values_in<std::int32_t>(records[0]), ElementsAre(2));
  EXPECT_THAT(values_in<float>(records[3]), ElementsAre(1, 2.5));
  EXPECT_EQ(values_in<std::int32_t>(records[5]).back(), 2);
  EXPECT_EQ(values_in<float>(split_records(speeds, "vs").at(0)), std::vector<float>(250, 3.5));
  EXPECT_THROW(files.write_values("vp", std::vector<float>(124)), std::invalid_argument);
}

}  // namespace
}  // namespace lehmann
