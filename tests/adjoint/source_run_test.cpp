// Derivatives by a source against central finite differences of the misfit, with attenuation, rotation, gravity, the
// fluid core, the ocean and absorbing faces all on.
#include "adjoint/source_run.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "wave/experiment.hpp"

namespace lehmann {
namespace {

/// A source as a catalogue gives it: in degrees and km, and on the axes north, east and up.
struct CatalogueEntry {
  double latitude = 66, longitude = 10, depth = 700, delay = 40, width = 260;
  Mat3 moment = oblique_moment;
  Vec3 force;

  [[nodiscard]] Source source() const {
    const auto [south, east, up] = south_east_up(latitude * degree, longitude * degree);
    const Mat3 axes{-south, east, up};
    return {site_at(latitude, longitude, depth), transposed(axes) * moment * axes, transposed(axes) * force,
            smooth_step(width, delay)};
  }

  [[nodiscard]] TimeFunction slope_by_width() const {
    const auto slope = [*this](double t) {
      const double x = (t - delay) / width;
      return -x * std::exp(-x * x) / (width * std::sqrt(pi));
    };
    return {slope, delay - 5 * width, delay + 5 * width, width / 3};
  }
};

/// A linear misfit of two stations in one chunk of a small planet.
class SourceInversion {
 public:
  explicit SourceInversion(Backend& backend = default_backend(), double cutoff_depth = 0,
                           EarthModel earth = rough_toy_earth())
      : planet_(std::move(earth), {.chunks = 1, .nex_xi = 8, .nex_eta = 8, .cutoff_depth = cutoff_depth}, every_switch,
                backend) {
    for (const Receiver& receiver : receivers_) {
      AdjointSource& source = adjoint_sources_.emplace_back(AdjointSource{receiver, grid});
      for (int n = 0; n < 3 * grid.samples; ++n) {
        const int component = n / grid.samples;
        const double x = (grid.time(n % grid.samples) - 600 - 110 * component) / 330;
        source.force[component].push_back(static_cast<float>((component - 0.6) * (1 - 2 * x * x) * std::exp(-x * x)));
      }
    }
  }

  SourceSensitivity sensitivity(const CatalogueEntry& entry) {
    const std::vector<Source> sources{entry.source()};
    const Simulation forward(planet_.backend, planet_.field, planet_.problem, {}, planet_.time_step, sources,
                             {receivers_, grid});
    SourceRun run(planet_.backend, planet_.field, forward, planet_.problem, {}, sources, grid);
    int done = 0;
    run.run(adjoint_sources_, [&](int steps) { done = steps; });
    EXPECT_EQ(done, run.steps());
    return run.sensitivity(0, entry.slope_by_width());
  }

  double misfit_of(const CatalogueEntry& entry) {
    const std::vector<Seismogram> seismograms = planet_.record({entry.source()}, receivers_, grid);
    double sum = 0;
    for (std::size_t r = 0; r < receivers_.size(); ++r) {
      for (int c = 0; c < 3; ++c) {
        const std::vector<float>& force = adjoint_sources_[r].force[c];
        sum += std::inner_product(force.begin(), force.end(), seismograms[r].displacement[c].begin(), 0.0);
      }
    }
    return sum * grid.interval;
  }

  double difference_quotient(const CatalogueEntry& entry, double CatalogueEntry::* member, double step) {
    CatalogueEntry more = entry, less = entry;
    more.*member += step;
    less.*member -= step;
    return (misfit_of(more) - misfit_of(less)) / (2 * step);
  }

  void expect_exact_in_place_and_time(const CatalogueEntry& entry) {
    const SourceSensitivity found = sensitivity(entry);
    const double meridian = (toy_radius - entry.depth) * degree,
                 parallel = meridian * std::cos(entry.latitude * degree);
    EXPECT_NEAR(found.position.x * meridian / difference_quotient(entry, &CatalogueEntry::latitude, 0.1), 1, 0.01);
    EXPECT_NEAR(found.position.y * parallel / difference_quotient(entry, &CatalogueEntry::longitude, 0.2), 1, 0.01);
    EXPECT_NEAR(-found.position.z / difference_quotient(entry, &CatalogueEntry::depth, 10), 1, 0.01);
    EXPECT_NEAR(found.delay / difference_quotient(entry, &CatalogueEntry::delay, 8), 1, 0.01);
    EXPECT_NEAR(found.shape / difference_quotient(entry, &CatalogueEntry::width, 8), 1, 0.01);
  }

  static constexpr TimeGrid grid{-1200, 20, 181};

 private:
  Experiment planet_;
  std::vector<Receiver> receivers_{{site_at(60, 170, 0)}, {site_at(66, -80, 300)}};
  std::vector<AdjointSource> adjoint_sources_;
};

TEST(SourceDerivatives, PredictEachComponentOfTheMoment) {
  SourceInversion inversion;
  // They do not depend on the source's own moment, which may be nil.
  const SourceSensitivity found = inversion.sensitivity({.moment = {}});
  int component = 0;
  for (const auto& [i, j] : {std::pair(0, 0), {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}) {
    CatalogueEntry entry{.moment = {}};
    entry.moment[i][j] = entry.moment[j][i] = 1e20;
    EXPECT_NEAR(1e20 * found.moment[component++] / inversion.misfit_of(entry), 1, 0.01) << i << j;
  }
}

TEST(SourceDerivatives, PredictAMomentsPlaceAndTime) { SourceInversion().expect_exact_in_place_and_time({}); }

// Without mountains, whose slopes jump there, and so would those of a source that keeps its depth.
TEST(SourceDerivatives, PredictAMomentsPlaceAtTheCornerOfFourElements) {
  const double corner = std::tan(15 * degree);  // the chunk has six elements a side, and no doubling
  SourceInversion(default_backend(), 1400, EarthModel(toy_earth()))
      .expect_exact_in_place_and_time({latitude_of({corner, corner, 1}) / degree, 45});
}

TEST(SourceDerivatives, PredictAForcesPlaceAndTime) {
  SourceInversion().expect_exact_in_place_and_time({.moment = {}, .force = {1e15, -2e15, 3e15}});
}

TEST(SourceDerivatives, ComeWithTheAdjointFieldThatGivesTheMisfit) {
  SourceInversion inversion;
  const CatalogueEntry entry{.moment = {Vec3{0, 0, 1e21}, {}, {1e21, 0, 0}}, .force = {0, 1e15, 0}};
  const SourceSensitivity found = inversion.sensitivity(entry);
  const TimeFunction history = entry.source().history;
  double sum = 0;
  for (int n = 0; n < SourceInversion::grid.samples; ++n) {
    const double work = 2e21 * found.field.strain[4][n] + 1e15 * found.field.displacement[1][n];
    sum += work * found.field_unit * history.value(SourceInversion::grid.time(n)) * SourceInversion::grid.interval;
  }
  EXPECT_NEAR(sum / inversion.misfit_of(entry), 1, 0.001);
}

TEST(SourceDerivatives, AreTheSameOnEveryBackEnd) {
  const auto numbers = [](Backend& backend) {
    const SourceSensitivity found = SourceInversion(backend).sensitivity({});
    return std::array{found.moment[3], found.position.z, found.delay, found.shape};
  };
  const auto expected = numbers(default_backend());
  for (const std::unique_ptr<Backend>& backend : available_backends()) {
    const auto actual = numbers(*backend);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_NEAR(actual[i] / expected[i], 1, 0.001) << backend->info().name;
    }
  }
}

}  // namespace
}  // namespace lehmann
