#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <random>

#include "example_run.hpp"
#include "formats/geography.hpp"
#include "formats/time_functions.hpp"
#include "formats/time_grid.hpp"

namespace lehmann {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

MATCHER_P(IsNear, expected, fmt::format("is near ({}, {}, {})", expected.x, expected.y, expected.z)) {
  return norm(arg - expected) <= 1e-9 * norm(expected);
}

std::string force_source(int waveform, double field) {
  return fmt::format(
      "FORCE  001\ntime shift: 2 ! s\nf0: {}\nlatitude: 0\nlongitude: 90\ndepth: 0.d0\n"
      "source time function: {} ! 0=Gaussian\nfactor force source: 1.d3\n"
      "component dir vect source E: 0\ncomponent dir vect source N: -3\ncomponent dir vect source Z_UP: 4",
      field, waveform);
}

TEST(KeysManual, IsTheTable) {
  const std::string path = LEHMANN_SOURCE_DIR "/docs/keys.md";
  if (std::getenv("LEHMANN_UPDATE_DOCS") != nullptr) write_file(path, keys_manual());
  EXPECT_EQ(read_file(path, 1 << 20), keys_manual()) << "run this test with LEHMANN_UPDATE_DOCS=1";
}

TEST(Parameters, EveryDefaultCanBeWrittenAndReadAgain) {
  std::string text;
  for (const KeyGroup& group : key_groups()) {
    for (const Key& key : group.keys) text += fmt::format("{} = {}\n", key.name, to_string(key.default_value));
  }
  Diagnostics diagnostics;
  const Parameters parameters(text, "Par_file", {}, diagnostics);
  EXPECT_THAT(diagnostics.errors(), IsEmpty());
  EXPECT_THAT(diagnostics.warnings(), IsEmpty());
  EXPECT_EQ(parameters.settings(), Parameters().settings());
}

TEST(Parameters, FollowThePeersSyntax) {
  Diagnostics diagnostics;
  const Parameters parameters(
      "\xEF\xBB\xBFnex_xi\t=\t48 elements # NEX_XI = 1\r\nDT=2.5d-1,\r\n\r\nOCEANS = T\n"
      "LOCAL_PATH = my mesh  # here\nNEX_XI = 64\nWRITE_SEISMOGRAMS_BY_MASTER = .TRUE.\n"
      "NSTEP = 7\nCENTER_LATITUDE_IN_DEGREES = 1000\nMY_OWN_NOTE = 1",
      "Par_file", {"NSTEP=8", "nstep = 9"}, diagnostics);
  EXPECT_EQ(parameters.integer("NEX_XI"), 48);
  EXPECT_EQ(parameters.number("DT"), 0.25);
  EXPECT_EQ(parameters.text("LOCAL_PATH"), "my mesh");
  EXPECT_EQ(parameters.integer("NSTEP"), 9);
  EXPECT_TRUE(parameters.flag("OCEANS") && parameters.flag("WRITE_SEISMOGRAMS_BY_MAIN"));
  EXPECT_THAT(parameters.keys_without_effect(), ElementsAre("CENTER_LATITUDE_IN_DEGREES", "WRITE_SEISMOGRAMS_BY_MAIN"));
  EXPECT_THAT(diagnostics.errors(), IsEmpty());
  EXPECT_THAT(diagnostics.warnings(),
              ElementsAre(HasSubstr("Par_file:6: warning: NEX_XI is given again"), HasSubstr("MY_OWN_NOTE")));
}

TEST(Parameters, RefuseWhatCouldBeMisread) {
  const std::pair<const char*, const char*> faults[] = {
      {"ATTENUATION = yes",
       "Par_file:1: error: ATTENUATION = \"yes\" is not a logical value\n    allowed: .true. or .false."},
      {"DT = 2,5", "is not a number"},
      {"NSTEP = 1 000", "is not a whole number"},
      {"NEX_XI = 32.5", "is not a whole number"},
      {"NEX_XI = 4096", "NEX_XI = 4096 is out of range\n    allowed: a whole number from 16 to 2048"},
      {"GRAVITY =", "is not a logical value"},
      {"OCEANS .true.", "has no \"=\""},
      {"ATENUATION = T", "is it ATTENUATION?"},
      {"ADIOS_ENABLED = T", "asks for ADIOS files"},
      {"FULL_GRAVITY = T", "asks for self-gravitation"}};
  for (const auto& [line, message] : faults) {
    Diagnostics diagnostics;
    const Parameters parameters(line, "Par_file", {}, diagnostics);
    EXPECT_THAT(diagnostics.errors(), ElementsAre(HasSubstr(message))) << line;
    EXPECT_EQ(parameters.settings(), Parameters().settings()) << line;
  }
}

TEST(RunDirectory, TheExampleIsCleanAndNeverOverwritten) {
  const ExampleRun example;
  const RunDirectory run = example.load();
  EXPECT_THAT(run.warnings, IsEmpty());
  EXPECT_THAT(run.parameters.keys_without_effect(), IsEmpty());
  EXPECT_NEAR(moment_magnitude(run.event.centroid().size()), 6.57, 0.01);
  example.set_file("STATIONS", "mine");
  EXPECT_THROW(write_example_run_directory(example.path()), InputError);
  EXPECT_EQ(example.read("DATA/STATIONS"), "mine");
}

TEST(RunDirectory, ListsTheErrorsOfAllFilesAtOnce) {
  const ExampleRun example;
  example.set_file("Par_file",
                   "NCHUNKS = 2\nANGULAR_WIDTH_XI_IN_DEGREES = 40\nUSE_SINSQ_STF = T\nSTF_IS_UCB_HEAVISIDE = T");
  example.set_file("STATIONS", "# a list\nMAJO IU 138.20 36.55 0 0\nANMO IU 34.95\n");
  example.set_file("CMTSOLUTION", moment_source(0, -1, {0, 0, 10}) + moment_source(0, 1, {0, 0, 15000}) +
                                      moment_source(0, 1, {0, 0, 3000}));
  EXPECT_THAT(
      example.errors({"SOURCE_TIME_FUNCTION_FILE=missing"}),
      AllOf(HasSubstr("Par_file:2: error: ANGULAR_WIDTH_XI_IN_DEGREES = 40"), HasSubstr("each choose a time function"),
            HasSubstr("STATIONS:2: error: latitude = 138.20 for station IU.MAJO is out of range"),
            HasSubstr("are the two columns swapped?"), HasSubstr("STATIONS:3: error:"),
            HasSubstr("CMTSOLUTION:4: error: half duration = -1"), HasSubstr("CMTSOLUTION:20: error: depth = 15000"),
            HasSubstr("CMTSOLUTION:33: error: depth = 3000 is in a fluid"),
            HasSubstr("missing: error: cannot be read")));
}

TEST(RunDirectory, NoOddFileFallsBackOnDefaultsInSilence) {
  const ExampleRun example;
  example.set_file("Par_file", "NEX_ETA\xC2\xA0\xC2\xA0=\xC2\xA0 48");
  EXPECT_EQ(example.load().mesh.nex_xi, 48);
  example.set_file("Par_file", std::string_view("\xFF\xFET\0A\0U\0", 8));
  EXPECT_THAT(example.errors(), HasSubstr("UTF-16"));
  example.set_file("Par_file", "");
  example.set_file("STATIONS", "ANMO IU 00 34.95 -106.46 1820 0");
  EXPECT_THAT(example.load().warnings, ElementsAre(HasSubstr("sets no key"), HasSubstr("seventh column")));
}

TEST(RunDirectory, DamagedFilesAreReadOrRefusedButNeverCrash) {
  const ExampleRun example;
  std::mt19937 random(7);
  const std::string alphabet("0123456789.-+ed =:#,\n\t\xFF\0", 24);
  int refused = 0;
  for (const std::string name : {"Par_file", "CMTSOLUTION", "STATIONS"}) {
    const std::string original = example.read("DATA/" + name);
    for (int trial = 0; trial < 60; ++trial) {
      std::string text = original;
      for (int edit = 0; edit < 4; ++edit)
        text.replace(random() % text.size(), random() % 4, 1, alphabet[random() % alphabet.size()]);
      example.set_file(name, text);
      const std::string errors = example.errors();
      refused += static_cast<int>(!errors.empty());
      EXPECT_TRUE(errors.empty() || errors.starts_with(example.path().string())) << errors;
    }
    example.set_file(name, original);
  }
  EXPECT_GT(refused, 60);
}

// The expected grids are those of SPECFEM3D_GLOBE's own output.
TEST(TimeGrid, IsThePeers) {
  struct Case {
    std::vector<std::string> keys;
    double half_duration;
    TimeGrid expected;
  };
  const std::vector<std::string> region = {"NCHUNKS=1", "ANGULAR_WIDTH_XI_IN_DEGREES=20",
                                           "ANGULAR_WIDTH_ETA_IN_DEGREES=20"};
  const Case cases[] = {
      {{"RECORD_LENGTH_IN_MINUTES=60"}, 18, {-27, 0.19, 19200}},
      {{"RECORD_LENGTH_IN_MINUTES=80", "MODEL=1D_isotropic_prem_onecrust"}, 40, {-60, 0.235, 20800}},
      {{region[0], region[1], region[2], "NEX_XI=64", "NEX_ETA=64", "RECORD_LENGTH_IN_MINUTES=2.5"},
       3,
       {-4.5, 0.125, 1400}},
      {{region[0], region[1], region[2], "NEX_XI=32", "NEX_ETA=32", "RECORD_LENGTH_IN_MINUTES=5"}, 6, {-9, 0.19, 1700}},
  };
  const ExampleRun example;
  for (const Case& known : cases) {
    example.set_file("CMTSOLUTION", moment_source(5, known.half_duration, {0, 0, 10}));
    const TimeGrid grid = example.load(known.keys).output_grid;
    EXPECT_EQ(std::tie(grid.start, grid.interval, grid.samples),
              std::tie(known.expected.start, known.expected.interval, known.expected.samples));
  }
}

TEST(TimeGrid, FollowsItsKeys) {
  const ExampleRun example;
  example.set_file("CMTSOLUTION", moment_source(0, 0, {0, 0, 10}));
  const RunDirectory run = example.load({"DT=0.3", "NSTEP=250", "NTSTEP_BETWEEN_OUTPUT_SAMPLE=4"});
  EXPECT_EQ(run.peer_grid.samples, 252);
  EXPECT_EQ(run.output_grid.samples, 63);
  EXPECT_DOUBLE_EQ(run.output_grid.start, -1.5 * 5 * 0.3);
  EXPECT_EQ(band_letter(run.output_grid.interval), 'L');
  EXPECT_EQ(band_letter(0.1), 'B');
  EXPECT_EQ(example.load({"USE_LDDRK=T"}).peer_grid.interval, 0.285);
  EXPECT_EQ(example.load({"RECORD_LENGTH_IN_MINUTES=0"}).peer_grid.samples, 5);
  EXPECT_THAT(example.errors({"DT=1e-300"}), HasSubstr("at most 1e+08 steps"));
}

TEST(Chunks, LieWhereTheParFileSays) {
  const ExampleRun example;
  const std::vector<std::string> keys = {"NCHUNKS=1",
                                         "CENTER_LATITUDE_IN_DEGREES=30",
                                         "CENTER_LONGITUDE_IN_DEGREES=100",
                                         "GAMMA_ROTATION_AZIMUTH=90",
                                         "REGIONAL_MESH_CUTOFF=T",
                                         "REGIONAL_MESH_CUTOFF_DEPTH=300"};
  const MeshSpec mesh = example.load(keys).mesh;
  const auto [south, east, up] = south_east_up(30 * degree, 100 * degree);
  EXPECT_THAT((mesh.rotation * Vec3{0, 0, 1}), IsNear(up));
  EXPECT_THAT((mesh.rotation * Vec3{0, 1, 0}), IsNear(-south));  // xi, turned anticlockwise from east
  EXPECT_THAT((mesh.rotation * Vec3{-1, 0, 0}), IsNear(-east));
  EXPECT_NEAR(mesh.cutoff_depth, 400, 1e-9);
}

TEST(Chunks, AShortestPeriodGetsTheLeastNexThatResolvesIt) {
  const ExampleRun example;
  EXPECT_NEAR(example.load({"NEX_XI=256"}).physics.shortest_period, 17.37, 0.005);
  for (const double period : {5.0, 17.38, 50.0, 200.0}) {
    const RunDirectory run = example.load({fmt::format("SHORTEST_PERIOD={}", period)});
    EXPECT_LE(run.physics.shortest_period, period);
    EXPECT_GT(run.physics.shortest_period * run.mesh.nex_xi / (run.mesh.nex_xi - 1), period);
  }
  EXPECT_THAT(example.errors({"SHORTEST_PERIOD=1"}), HasSubstr("NEX up to 2048"));
}

TEST(Stations, LatitudeIsConvertedOnlyOnAnEllipsoid) {
  const ExampleRun example;
  example.set_file("STATIONS", "A XX 45 0 3000 250");
  const Receiver receiver = example.load().receivers.at(0);
  const double half = std::sqrt(0.5);
  EXPECT_THAT(receiver.axes,
              ElementsAre(IsNear(Vec3{-half, 0, half}), IsNear(Vec3{0, 1, 0}), IsNear(Vec3{half, 0, half})));
  EXPECT_DOUBLE_EQ(receiver.site.depth, 0.25);
  const Site site = example.load({"ELLIPTICITY=T", "RECEIVERS_CAN_BE_BURIED=F"}).receivers.at(0).site;
  EXPECT_NEAR(std::tan(latitude_of(site.direction)), std::pow(1 - 1 / 299.8, 2), 1e-12);
  EXPECT_EQ(site.depth, 0);
}

TEST(Stations, GetNamesThatAreUniqueAndSafe) {
  Diagnostics diagnostics;
  std::vector<std::string> codes;
  for (const Station& station : parse_stations(
           "A XX 1 2 0 0\nA,XX,1,2,0,0\r\nA_02\tXX\t1\t2\t0\t0 # own\n../../x / 1 2 0 0", "S", diagnostics)) {
    codes.push_back(station.code());
  }
  EXPECT_THAT(codes, ElementsAre("XX.A", "XX.A_03", "XX.A_02", "%2F...%2F..%2Fx"));
  EXPECT_THAT(diagnostics.errors(), IsEmpty());
  parse_stations("A XX 1,5 2,5 0,0 0,0", "S", diagnostics);
  EXPECT_THAT(diagnostics.errors(), Contains(HasSubstr("latitude = \"1,5\"")));
}

TEST(Stations, AHundredThousandOfOneNameAreToldApart) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "A XX 1 2 0 0\n";
  Diagnostics diagnostics;
  EXPECT_EQ(parse_stations(text, "S", diagnostics).back().name, "A_100000");
  EXPECT_LT(diagnostics.warnings().size(), 10);
}

TEST(Bearing, IsThatOfSphericalTrigonometry) {
  const Bearing path = bearing({0, 0}, {.latitude = 45, .longitude = 90}, false);
  EXPECT_NEAR(path.distance, 90, 1e-9);
  EXPECT_NEAR(path.azimuth, 45, 1e-9);
  EXPECT_NEAR(path.back_azimuth, 270, 1e-9);
  EXPECT_NEAR(bearing({0, 0}, {.latitude = 45}, true).distance, 44.8076, 1e-4);
}

TEST(MomentSources, ComeInSiUnitsOnThePlanetsAxes) {
  const ExampleRun example;
  example.set_file("CMTSOLUTION", moment_source(30, 40, {0, 0, 20}) + "\n\n" + moment_source(2.5, 4, {10, 0, 600}));
  const RunDirectory run = example.load();
  // At (0, 0), up is x, east y and south -z.
  EXPECT_THAT(run.sources.at(0).moment, ElementsAre(IsNear(1e19 * Vec3{1, 5, -4}), IsNear(1e19 * Vec3{5, 3, -6}),
                                                    IsNear(1e19 * Vec3{-4, -6, 2})));
  EXPECT_EQ(run.sources.at(0).history.value(27.5), 0.5);
  EXPECT_EQ(run.sources.at(1).history.value(0), 0.5);
  EXPECT_EQ(run.output_grid.start, 27.5 - 60);
  EXPECT_EQ(run.event.time_zero().iso(), "2009-01-01T00:00:01.200000Z");
  EXPECT_EQ(run.event.hypocentre.value().location.longitude, -122.69);
  EXPECT_NEAR(run.event.centroid().location.latitude, 5, 1e-9);
}

TEST(MomentSources, AMissingOrMisplacedLineIsNamed) {
  const ExampleRun example;
  const std::string text = moment_source(0, 1, {0, 0, 10});
  example.set_file("CMTSOLUTION", text.substr(0, text.find("Mtp")));
  EXPECT_THAT(example.errors(), HasSubstr("CMTSOLUTION:12: error: the file ends before the Mtp of source 1"));
  example.set_file("CMTSOLUTION", text + std::string(text).replace(text.find("Mrr"), 3, "Mpp"));
  EXPECT_THAT(example.errors(), AllOf(HasSubstr("CMTSOLUTION:21:"), HasSubstr("in place of the Mrr of source 2")));
}

TEST(ForceSources, AMovieLengthensDurationsButNotFrequencies) {
  const ExampleRun example;
  const std::vector<std::string> keys = {"USE_FORCE_POINT_SOURCE=T", "MOVIE_SURFACE=T", "HDUR_MOVIE=4"};
  example.set_file("FORCESOLUTION", force_source(0, 3));
  EXPECT_THAT(example.load(keys).sources.at(0).force, IsNear(Vec3{0, 800, -600}));
  EXPECT_DOUBLE_EQ(example.load(keys).output_grid.start, -1.5 * 5);
  example.set_file("FORCESOLUTION", force_source(1, 0.01));
  EXPECT_DOUBLE_EQ(example.load(keys).output_grid.start, -120);
  example.set_file("FORCESOLUTION", force_source(3, 0));
  EXPECT_THAT(example.errors(keys), HasSubstr("takes a period"));
  EXPECT_NEAR(example.load({"MOVIE_VOLUME=T", "NEX_XI=240"}).output_grid.start, -1.5 * std::hypot(4.5, 21.6), 1e-9);
}

std::complex<double> fourier_transform(const TimeFunction& function, double end, double frequency) {
  std::complex<double> sum = 0;
  const int samples = static_cast<int>((end - function.begin) / function.sampling) + 1;
  for (int n = 0; n <= samples; ++n) {
    const double t = function.begin + n * function.sampling;
    sum += function.value(t) * std::polar(function.sampling, -2 * pi * frequency * t);
  }
  return sum;
}

TEST(TimeFunctions, ReachTheirLimitsAndHaveTheirAreas) {
  for (const Pulse& step : {smooth_step(7), squared_sine_step(7)}) {
    const TimeFunction& f = step.function;
    EXPECT_NEAR(f.value(f.begin), 0, 1e-7);
    EXPECT_NEAR(f.value(f.end), 1, 1e-7);
    EXPECT_NEAR(f.value(2) + f.value(-2), 1, 1e-15);
  }
  const std::pair<Pulse, double> areas[] = {
      {gaussian_pulse(7), 1}, {narrow_gaussian_pulse(7), 1}, {ricker_wavelet(0.1), 0}};
  for (const auto& [pulse, area] : areas) {
    const TimeFunction& f = pulse.function;
    EXPECT_LT(std::abs(f.value(f.begin)), 1e-7 * f.value(0));
    EXPECT_NEAR(fourier_transform(f, f.end, 0).real(), area, 1e-6);
    EXPECT_LT(std::abs(fourier_transform(f, f.end, 0.5 / f.sampling)), 1e-6);
  }
  EXPECT_NEAR((smooth_step(7).function.value(3.001) - smooth_step(7).function.value(2.999)) / 0.002,
              gaussian_pulse(7).function.value(3), 1e-8);
  EXPECT_NEAR(faded_sine(60).function.value(135), (1 - std::cos(pi * 135 / 240)) / 2, 1e-12);
}

TEST(TimeFunctions, TheBandLimitedImpulseHasItsSpectrum) {
  const TimeFunction impulse = band_limited_impulse({400, 250, 53, 40}, 5000).function;
  const std::pair<double, double> gains[] = {
      {0.001, 0}, {0.00325, 0.5}, {0.01, 1}, {(1 / 53.0 + 1 / 40.0) / 2, 0.5}, {0.03, 0}};
  for (const auto& [frequency, gain] : gains) {
    EXPECT_LT(std::abs(fourier_transform(impulse, 10000, frequency) - std::polar(gain, -2 * pi * frequency * 5000)),
              2e-3)
        << frequency;
  }
}

TEST(TimeFunctions, AFileIsFollowedAtAnySampling) {
  const ExampleRun example;
  example.set_file("ramp", "# time, moment\n-10 0\n0, 0.25\n30 1 # done\n");
  const RunDirectory run = example.load({"SOURCE_TIME_FUNCTION_FILE=DATA/ramp"});
  const auto& moment = run.sources.at(0).history.value;
  EXPECT_THAT((std::array{moment(-11), moment(-5), moment(15), moment(100)}), ElementsAre(0, 0.125, 0.625, 1));
  EXPECT_EQ(run.output_grid.start, -10);
  example.set_file("ramp", "0 0\n1 1\n1 2\n");
  EXPECT_THAT(example.errors({"SOURCE_TIME_FUNCTION_FILE=DATA/ramp"}),
              HasSubstr("ramp:3: error: time = 1 comes after 1"));
}

TEST(Switches, BecomeThePhysics) {
  const ExampleRun example;
  const RunDirectory undamped =
      example.load({"PARTIAL_PHYS_DISPERSION_ONLY=T", "ROTATION=T", "LENGTH_OF_DAY_IN_SECONDS=88642"});
  EXPECT_EQ(undamped.physics.attenuation, Attenuation::dispersion_only);
  EXPECT_THAT(undamped.warnings, ElementsAre(HasSubstr("undamped")));
  EXPECT_DOUBLE_EQ(undamped.physics.rotation_rate, 2 * pi / 88642);
  EXPECT_FALSE(undamped.physics.absorbing);
  const Sponge sponge =
      example.load({"ABSORB_USING_GLOBAL_SPONGE=T", "SPONGE_LATITUDE_IN_DEGREES=90"}).physics.sponge.value();
  EXPECT_THAT(sponge.centre, IsNear(Vec3{0, 0, 1}));
  EXPECT_THAT(example.errors({"ABSORB_USING_GLOBAL_SPONGE=T", "ATTENUATION=F"}), Not(IsEmpty()));
}

}  // namespace
}  // namespace lehmann
