// The kernels of several sources at once, each at its own frequency, against central finite differences.
#include <gtest/gtest.h>

#include <complex>
#include <limits>

#include "adjoint/kernel_run.hpp"
#include "adjoint/model_change.hpp"

namespace lehmann {
namespace {

// The transient's length is no multiple of any period.
constexpr TimeGrid steady_record{0, 20, 900};
constexpr int steady_samples = 360, transient_samples = steady_record.samples - steady_samples;
constexpr double steady_length = steady_samples * steady_record.interval;
constexpr std::array<int, 3> encoded_cycles{8, 10, 11};

double encoded_frequency(std::size_t source) { return 2 * pi * encoded_cycles[source] / steady_length; }

class EncodedRegion : public OpenRegion {
 public:
  EncodedRegion() {
    for (const Site& site : {site_at(68, 10, 600), site_at(75, 100, 300), site_at(70, -70, 900)}) {
      const auto sine = [omega = encoded_frequency(sources_.size())](double t) {
        return std::sin(omega * t) * (1 - roll_off(t, 0, 4000));
      };
      sources_.push_back({site, oblique_moment, {}, {sine, 0, std::numeric_limits<double>::infinity(), 20}});
    }
  }

  /// Half the sum of the squared Fourier amplitudes of the steady state, each source's at its own frequency. If asked
  /// for, `kernels` gets its derivative.
  double misfit_of(const MeshModel& medium, Sensitivity* kernels = nullptr,
                   std::size_t budget = std::size_t{1} << 32) const {
    Wavefield field(default_backend(), problem(medium), {});
    Simulation forward(default_backend(), field, problem(medium), {}, time_step, sources_, {receivers_, steady_record});
    const Discretization whole = problem(medium);
    std::optional<KernelRun> run;
    if (kernels != nullptr) {
      const SteadyState state{steady_record, steady_length, encoded_frequency(1)};
      run.emplace(default_backend(), field, forward, whole, Communicator(),
                  KernelChoice{.device_budget = budget, .host_budget = std::size_t{1} << 32, .steady_state = state});
    }
    run ? run->advance_forward(forward.steps()) : forward.advance(forward.steps());

    double misfit = 0;
    std::vector<AdjointSource> adjoint;
    for (std::size_t r = 0; r < receivers_.size(); ++r) {
      const Seismogram seismogram = forward.seismogram(r);
      AdjointSource& source = adjoint.emplace_back(AdjointSource{receivers_[r], steady_record});
      for (int c = 0; c < 3; ++c) misfit += measure(seismogram.displacement[c], source.force[c]);
    }
    if (run) *kernels = run->run_adjoint(adjoint);
    return misfit;
  }

 private:
  /// The adjoint source's first stretch belongs to the seismogram's last, and it fades out at the record's end.
  static double measure(const std::vector<float>& trace, std::vector<float>& force) {
    double misfit = 0;
    force.resize(steady_record.samples);
    for (std::size_t s = 0; s < encoded_cycles.size(); ++s) {
      const auto phase = [&](int n) { return std::polar(1.0, encoded_frequency(s) * steady_record.time(n)); };
      std::complex<double> amplitude;
      for (int n = 0; n < steady_samples; ++n)
        amplitude += 1.0 * trace[transient_samples + n] / steady_samples / phase(n);
      misfit += std::norm(amplitude) / 2;
      for (int n = 0; n < steady_record.samples; ++n) {
        const double fade = roll_off(steady_record.time(n), steady_record.end() - 4000, steady_record.end());
        force[n] += static_cast<float>(fade * (amplitude * phase(n)).real() / steady_length);
      }
    }
    return misfit;
  }

  std::vector<Source> sources_;
  std::vector<Receiver> receivers_{{site_at(66, 170, 0)}, {site_at(74, -140, 300)}};
};

TEST(SteadyStateKernels, PredictTheMisfitOfEncodedSourcesWhateverTheBudget) {
  const EncodedRegion region;
  Sensitivity kernels, rebuilt;
  region.misfit_of(region.model, &kernels);
  for (const ModelBlob& blob : region_blobs) {
    const auto misfit_of = [&](const MeshModel& medium) { return region.misfit_of(medium); };
    EXPECT_NEAR(region.prediction_over_truth({&kernels, 1}, blob, misfit_of), 1, 0.01) << blob.name;
  }
  region.misfit_of(region.model, &rebuilt, 1'500'000);
  EXPECT_TRUE(std::ranges::equal(
      kernels.points, rebuilt.points,
      [](const PointSensitivity& a, const PointSensitivity& b) { return a.l == b.l && a.density == b.density; }));
}

}  // namespace
}  // namespace lehmann
