// Noise correlations against their definition, and their kernels against central finite differences, with
// attenuation, rotation, gravity, the ocean, a fluid and absorbing faces all on.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "adjoint/kernel_run.hpp"
#include "adjoint/model_change.hpp"
#include "adjoint/noise_generation.hpp"
#include "adjoint/noise_source.hpp"
#include "adjoint/noise_spectrum.hpp"

namespace lehmann {
namespace {

/// The waves have left the region after half of it.
constexpr TimeGrid lags{0, 20, 1001};
constexpr double noise_stiffness = 0.04, wavelet_width = 330;
constexpr std::size_t ample = std::size_t{1} << 32;

/// The fourth derivative of a Gaussian, whose periods lie around 750 s, is the autocorrelation of the second.
double wavelet(double t) {
  const double x = t / wavelet_width * std::numbers::sqrt2;
  return (1 - 2 * x * x) * std::exp(-x * x);
}
double autocorrelation(double t) {
  const double x = t / wavelet_width;
  return wavelet_width * std::sqrt(pi) / 8 * (3 - 12 * x * x + 4 * std::pow(x, 4)) * std::exp(-x * x);
}

struct NoiseStation {
  Receiver receiver;
  Vec3 component;
};
const NoiseStation first_station{{site_at(70, 20, 0)}, {0.48, -0.6, 0.64}},
    second_station{{site_at(72, 150, 200)}, {0.6, 0, -0.8}};

struct NoiseResult {
  Seismogram correlation;
  Sensitivity structure;
  std::vector<double> strength;
};

class NoisyRegion : public OpenRegion {
 public:
  /// Neither strength nor direction is even.
  NoisyRegion() {
    std::vector<float> samples(lags.samples);
    for (int n = 0; n < lags.samples; ++n)
      samples[n] = static_cast<float>(autocorrelation(lags.time(n) - lags.end() / 2));
    spectrum_ = band_limited_noise(lags, samples, every_switch.shortest_period);
    for (NoisePoint& point : noise) {
      const Vec3 up = point.direction;
      point = {1 + up.x - 0.5 * up.y, up + Vec3{0.5, up.x, 0}};
    }
  }

  [[nodiscard]] GeneratingField generate(const MeshModel& medium, const NoiseStation& main) const {
    Wavefield field(*backend, problem(medium), {});
    const std::array sources{Source{main.receiver.site, {}, main.component, spectrum_.function}};
    Simulation forward(*backend, field, problem(medium), {}, time_step, sources, {{}, lags});
    NoiseGeneration generation(*backend, field, forward, problem(medium), {lags.end(), spectrum_.bandwidth, budget});
    while (!forward.is_done()) forward.advance(1), generation.observe();
    return generation.result();
  }

  /// With an `adjoint` source, the kernels too.
  [[nodiscard]] NoiseResult correlate(const MeshModel& medium, GeneratingField generating, const NoiseStation& station,
                                      const AdjointSource* adjoint = nullptr) const {
    const Discretization whole = problem(medium);
    Wavefield field(*backend, whole, {});
    NoiseSource source(*backend, whole, {}, std::move(generating), noise, {lags.end(), noise_stiffness, budget});
    Simulation forward(*backend, field, whole, {}, source.time_step(), {}, {{&station.receiver, 1}, lags}, &source);
    if (adjoint == nullptr) {
      forward.advance(forward.steps());
      return {forward.seismogram(0)};
    }
    KernelRun run(*backend, field, forward, whole, {}, {.device_budget = 10 * budget, .host_budget = ample});
    run.observe_adjoint({[&](int step, double unit) { source.add_products(step, unit, field.displacement()); }});
    run.advance_forward(forward.steps());
    return {forward.seismogram(0), run.run_adjoint({adjoint, 1}), source.strength_kernel()};
  }

  std::vector<NoisePoint> noise = uniform_noise(problem(model));
  Backend* backend = &default_backend();
  std::size_t budget = ample;

 private:
  NoiseSpectrum spectrum_;
};

/// A linear measurement of both branches. The other station sees it with the opposite `sense` of the lags.
AdjointSource measurement(const NoiseStation& station, int sense) {
  AdjointSource source{station.receiver, lags};
  for (int n = 0; n < lags.samples; ++n) {
    const double lag = sense * (lags.time(n) - lags.end() / 2);
    for (int c = 0; c < 3; ++c) {
      source.force[c].push_back(
          static_cast<float>(station.component[c] * (wavelet(lag - 800) - 0.6 * wavelet(lag + 950))));
    }
  }
  return source;
}

std::vector<double> along(const Seismogram& seismogram, Vec3 axis) {
  std::vector<double> trace;
  const auto& [x, y, z] = seismogram.displacement;
  trace.reserve(x.size());
  for (std::size_t n = 0; n < x.size(); ++n) trace.push_back(dot(axis, {x[n], y[n], z[n]}));
  return trace;
}

// Neither reciprocity nor a reversal enters the expected value, so this also holds the generating field to the
// opposite rotation.
TEST(NoiseCorrelation, IsTheSumOverTheSourcesOfTheCorrelationsOfTheirSeismograms) {
  NoisyRegion region;
  const Discretization problem = region.problem(region.model);
  const std::vector<SurfacePoint> points = surface_points(problem);
  std::vector<NoisePoint> few(points.size(), {0});
  const std::array receivers{first_station.receiver, second_station.receiver};
  const TimeGrid record{-4 * wavelet_width, lags.interval, lags.samples / 2};
  std::vector<double> expected(lags.samples);
  Wavefield field(default_backend(), problem, {});
  for (const Site& near : {site_at(60, 10, 0), site_at(65, 170, 0), site_at(80, -90, 0)}) {
    const auto is_nearer = [&](const SurfacePoint& a, const SurfacePoint& b) {
      return angle_between(a.position, near.direction) < angle_between(b.position, near.direction);
    };
    const std::size_t p = std::ranges::min_element(points, is_nearer) - points.begin();
    few[p] = region.noise[p];
    const std::array sources{Source{{normalized(points[p].position)},
                                    {},
                                    few[p].direction,
                                    {wavelet, record.start, -record.start, wavelet_width / 8}}};
    Simulation run(default_backend(), field, problem, {}, region.time_step, sources, {receivers, record});
    run.advance(run.steps());
    const std::vector<double> main = along(run.seismogram(0), first_station.component),
                              other = along(run.seismogram(1), second_station.component);
    const double weight = few[p].strength * points[p].area * noise_stiffness * metre / newton * record.interval;
    for (int i = 0; i < record.samples; ++i) {
      for (int j = 0; j < record.samples; ++j) expected[lags.samples / 2 + j - i] += weight * main[i] * other[j];
    }
  }
  region.noise = few;
  const NoiseResult result =
      region.correlate(region.model, region.generate(region.model, first_station), second_station);
  EXPECT_LT(misfit(along(result.correlation, second_station.component), expected), 2e-3);
}

TEST(NoiseKernels, OfBothStationsTogetherPredictAChangeOfTheModel) {
  const NoisyRegion region;
  const AdjointSource at_second = measurement(second_station, 1), at_first = measurement(first_station, -1);
  const std::array kernels{
      region.correlate(region.model, region.generate(region.model, first_station), second_station, &at_second)
          .structure,
      region.correlate(region.model, region.generate(region.model, second_station), first_station, &at_first)
          .structure};
  const auto misfit_of = [&](const MeshModel& medium) {
    return work_of(at_second,
                   region.correlate(medium, region.generate(medium, first_station), second_station).correlation);
  };
  for (const ModelBlob& blob : region_blobs) {
    EXPECT_NEAR(region.prediction_over_truth(kernels, blob, misfit_of), 1, 0.01) << blob.name;
  }
}

TEST(NoiseKernels, PredictAChangeOfTheStrength) {
  NoisyRegion region;
  const AdjointSource adjoint = measurement(second_station, 1);
  const GeneratingField generating = region.generate(region.model, first_station);
  const std::vector<double> kernel = region.correlate(region.model, generating, second_station, &adjoint).strength;
  const std::vector<SurfacePoint> points = surface_points(region.problem(region.model));
  const std::vector<NoisePoint> start = region.noise;
  for (const Site& centre : {site_at(60, 10, 0), site_at(65, 170, 0)}) {
    double predicted = 0, actual = 0;
    for (const double sign : {1, -1}) {
      for (std::size_t p = 0; p < points.size(); ++p) {
        const double change = 0.3 * std::exp(-std::pow(angle_between(points[p].position, centre.direction) / 0.15, 2));
        region.noise[p].strength = start[p].strength + sign * change;
        predicted += kernel[p] * change * points[p].area;
      }
      actual += sign * work_of(adjoint, region.correlate(region.model, generating, second_station).correlation);
    }
    EXPECT_NEAR(predicted / actual, 1, 0.01);
  }
}

/// The correlation, a kernel of the model and that of the strength.
std::array<std::vector<double>, 3> all_three_steps(const NoisyRegion& region) {
  const AdjointSource adjoint = measurement(second_station, 1);
  const NoiseResult result =
      region.correlate(region.model, region.generate(region.model, first_station), second_station, &adjoint);
  std::vector<double> shear;
  for (const PointSensitivity& point : result.structure.points) shear.push_back(point.l);
  return {joined({&result.correlation, 1}), shear, result.strength};
}

/// A part of the surface's frames, and with ten times as much a part of the whole field's.
constexpr std::size_t scarce = 200'000;

TEST(LongNoiseKernels, HaveTheSameBitsWhateverTheBudget) {
  NoisyRegion region;
  const auto expected = all_three_steps(region);
  region.budget = scarce;
  EXPECT_EQ(all_three_steps(region), expected);
}

TEST(LongNoiseKernels, AreTheSameOnEveryBackEnd) {
  NoisyRegion region;
  const auto expected = all_three_steps(region);
  region.budget = scarce;
  for (const std::unique_ptr<Backend>& backend : available_backends()) {
    region.backend = backend.get();
    const auto actual = all_three_steps(region);
    for (int i = 0; i < 3; ++i) EXPECT_LT(misfit(actual[i], expected[i]), 0.005) << backend->info().name << ", " << i;
    EXPECT_EQ(backend->bytes_in_use(), 0);
  }
}

TEST(NoiseSpectrum, KeepsWhatTheMeshCarriesAndKnowsItsBand) {
  std::vector<float> samples;
  const TimeGrid grid{0, 5, 3201};
  for (int n = 0; n < grid.samples; ++n) {
    const double lag = grid.time(n) - 8000;
    samples.push_back(
        static_cast<float>(std::exp(-std::pow(lag / 800, 2)) * (std::cos(0.01 * lag) + std::cos(0.1 * lag))));
  }
  const NoiseSpectrum spectrum = band_limited_noise(grid, samples, 600);
  for (int n = 0; n < 200; ++n) {
    const double t = spectrum.function.begin + n * spectrum.function.sampling, lag = t - 8000;
    EXPECT_NEAR(spectrum.function.value(t), std::exp(-std::pow(lag / 800, 2)) * std::cos(0.01 * lag), 1e-5);
  }
  // The envelope's spectrum is exp(-(400 omega)²).
  EXPECT_NEAR(spectrum.bandwidth, 0.01 + std::sqrt(std::log(1e3)) / 400, 2e-4);
  EXPECT_EQ(spectrum.function.value(spectrum.function.end), 0);
}

TEST(FaceFrame, KeepsAnyDisplacementToItsPrecision) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test has to repeat itself
  std::normal_distribution<float> normal;
  for (const float size : {1e-20F, 1e-5F, 1e8F}) {
    std::array<Float4, points_of_face> displacement{};
    for (Float4& u : displacement) u = {size * normal(random), size * normal(random), size * normal(random), 1};
    const FaceFrame frame = FaceFrame::of(displacement);
    for (int p = 0; p < points_of_face; ++p) EXPECT_LT(norm(frame.at(p) - vector_of(displacement[p])), 1e-4 * size);
  }
  EXPECT_EQ(norm(FaceFrame::of(std::array<Float4, points_of_face>{}).at(3)), 0);
}

}  // namespace
}  // namespace lehmann
