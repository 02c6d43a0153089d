/// What holds on any mesh, however coarse: energy, stability, reciprocity and linearity.
#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "mesher/quadrature.hpp"
#include "wave/experiment.hpp"
#include "wave/inertia.hpp"
#include "wave/point_media.hpp"
#include "wave/spreading.hpp"

namespace lehmann {
namespace {

const Source deep_earthquake{site_at(25, 40, 1500), oblique_moment, {}, smooth_step(300)};
const std::vector<Receiver> few_stations{{site_at(60, 10, 0)}, {site_at(-20, -150, 0)}, {site_at(5, 80, 2400)}};
constexpr TimeGrid one_hour{0, 20, 181};

/// The energy that leapfrog conserves between steps n and n + 1, for particles with displacement s and mass m:
///
///     E = sum m [ |s_(n+1) - s_n|² / dt² - s_(n+1) . (a_n + 2 Omega x v_n) ] / 2
///
/// The second term is the potential energy, since  m (a + 2 Omega x v) = -K s.  The particles are the solids' points,
/// the ocean's columns, and the quadrature points of the fluid, whose displacement is worked out here from its
/// potential.
class EnergyMeter {
 public:
  explicit EnergyMeter(Experiment& experiment)
      : experiment_(experiment), turn_{0, 0, experiment.physics.rotation_rate * experiment.time_step} {
    const Inertia inertia = assemble_inertia(experiment.problem, {});
    for (int p = 0; p < experiment.mesh.runs.end; ++p) {
      masses_.push_back(experiment.is_solid(p) ? 1 / inertia.field_at_rest[p].w : 0);
    }
    for (const RimPoint& point : inertia.rim) water_.push_back({point.ocean[0], point.ocean[1], point.ocean[2]});
    for (std::size_t e = 0; e < experiment.mesh.size(); ++e) {
      if (!experiment.mesh.layer_of(e).fluid) continue;
      const auto fluid = fluid_points(experiment.problem, static_cast<int>(e));
      for_each_point(experiment.mesh, experiment.model.shapes[e], e, [&](const QuadraturePoint& point) {
        const Mat3& tangents = point.frame.tangents;
        const Mat3 inverse = transposed(cofactors(tangents));
        parcels_.push_back({e, point.local, inverse, determinant(tangents)});
        masses_.push_back(point.volume * fluid[point.local].mobility);
      });
    }
    history_.assign(3, std::vector<Vec3>(masses_.size()));
  }

  /// To be called after every step from rest.
  void follow_step() {
    const std::vector<Float4> field = experiment_.snapshot();
    std::ranges::rotate(history_, history_.begin() + 1);
    std::ranges::transform(field, history_[2].begin(), vector_of);
    for (std::size_t n = 0; n < parcels_.size(); ++n) {
      // ds/dt + 2 Omega x s = grad(d chi / dt),  by the trapezoidal rule.
      const Vec3 gradient = gradient_at(parcels_[n], field), old = history_[1][field.size() + n];
      const Vec3 right = old - cross(turn_, old) + gradient - std::exchange(parcels_[n].gradient, gradient);
      history_[2][field.size() + n] =
          (right - cross(turn_, right) + dot(turn_, right) * turn_) / (1 + dot(turn_, turn_));
    }
  }

  /// Times 2 dt².
  [[nodiscard]] double energy() const {
    double sum = 0;
    for (std::size_t p = 0; p < masses_.size(); ++p) {
      const Vec3 next = history_[2][p], change = next - history_[1][p], before = history_[1][p] - history_[0][p];
      sum += masses_[p] * (dot(change, change) - dot(next, change - before + cross(turn_, change + before)));
      if (p >= water_.size()) continue;
      sum += std::pow(dot(water_[p], change), 2) - dot(water_[p], next) * dot(water_[p], change - before);
    }
    return sum;
  }

 private:
  struct Parcel {
    std::size_t element;
    int local;
    Mat3 inverse;  ///< Of the tangents, times `jacobian`.
    double jacobian;
    Vec3 gradient;
  };

  [[nodiscard]] Vec3 gradient_at(const Parcel& parcel, const std::vector<Float4>& field) const {
    const std::span<const int> points = experiment_.mesh.points(parcel.element);
    Vec3 slopes;
    for (int d = 0, stride = 1; d < 3; ++d, stride *= 5) {
      const GllBasis& basis = gll_basis(d < 2 ? 4 : experiment_.mesh.layer_of(parcel.element).radial_degree);
      const int i = parcel.local / stride % 5;
      for (int l = 0; l < basis.size; ++l) {
        slopes[d] += basis.derivative[i][l] * field[points[parcel.local + (l - i) * stride]].x;
      }
    }
    return parcel.inverse * slopes / parcel.jacobian;
  }

  Experiment& experiment_;
  Vec3 turn_;
  std::vector<double> masses_;
  std::vector<Vec3> water_;
  std::vector<Parcel> parcels_;
  std::vector<std::vector<Vec3>> history_;  ///< Of the last three steps.
};

void expect_constant_energy(const Physics& physics) {
  Experiment planet(rough_toy_earth(), globe(6), physics);
  const std::vector<Source> sources{{deep_earthquake.site, oblique_moment, {}, gaussian_pulse(150)}};
  Simulation simulation(planet.backend, planet.field, planet.problem, {}, planet.time_step, sources,
                        {{}, {0, 100, 50}});
  EnergyMeter meter(planet);
  std::vector<double> energies;
  while (!simulation.is_done()) {
    simulation.advance(1);
    meter.follow_step();
    if (simulation.time() > 1700 && simulation.steps_done() % 20 == 0) energies.push_back(meter.energy());
  }
  ASSERT_GT(energies.size(), 10);
  EXPECT_GT(energies.front(), 0);
  // The round-off of single precision, over a few hundred steps.
  for (const double energy : energies) EXPECT_NEAR(energy / energies.front(), 1, 1e-5);
}

TEST(Energy, IsConservedWithAFluidCore) { expect_constant_energy({.shortest_period = 600}); }

TEST(Energy, IsConservedWithGravityRotationAndOceans) {
  Physics physics = every_switch;
  physics.attenuation = Attenuation::none;
  expect_constant_energy(physics);
}

/// Sources all over a globe that is split among ranks.
TEST(SourceLoads, AddUpToTheForceAndTheMomentOnAnyNumberOfRanks) {
  const EarthModel earth = rough_toy_earth();
  std::vector<Site> sites{site_at(90, 0, 0), site_at(0, 45, 300), {normalized({1, 1, 1}), 1000}};
  for (int i = 0; i < 100; ++i) sites.push_back({direction_at(std::asin(i / 50.0 - 0.99), 2.4 * i), 24.0 * i});
  constexpr Vec3 force{1e17, -2e17, 3e17};
  for (const int ranks : {1, 7}) {
    std::vector<Vec3> forces(sites.size());
    std::vector<Mat3> moments(sites.size());
    for (int rank = 0; rank < ranks; ++rank) {
      const Mesh mesh(globe(26), earth, {}, rank, ranks);
      const MeshModel model = sample_model(mesh, earth);
      const Discretization problem{earth, mesh, model, every_switch};
      const std::vector<Vec3> positions = point_positions(mesh, model);
      for (std::size_t s = 0; s < sites.size(); ++s) {
        for (const Vec3 part : source_load(problem, sites[s], {}, force).forces) forces[s] += part;
        const Load load = source_load(problem, sites[s], oblique_moment, {});
        for (std::size_t p = 0; p < load.forces.size(); ++p) {
          forces[s] += load.forces[p];
          for (int c = 0; c < 3; ++c) moments[s][c] += load.forces[p][c] * positions[load.points[p]];
        }
      }
    }
    for (std::size_t s = 0; s < sites.size(); ++s) {
      EXPECT_LT(norm(forces[s] - force), 1e-10 * norm(force)) << "site " << s;
      for (int c = 0; c < 3; ++c) EXPECT_LT(norm(moments[s][c] - oblique_moment[c]), 1e-10 * norm(oblique_moment[0]));
    }
  }
}

TEST(SourceLoads, ChangeSmoothlyAlongAPathThroughPointsAndElements) {
  const EarthModel earth = rough_toy_earth();
  const Mesh mesh({.chunks = 1, .nex_xi = 8, .nex_eta = 8, .cutoff_depth = 1400}, earth);
  const MeshModel model = sample_model(mesh, earth);
  const auto load_at = [&](int step) {
    const Site site{normalized({-0.9 + 0.0009 * step, -0.3 + 0.0005 * step, 1}), 400};
    const Load load = source_load({earth, mesh, model, every_switch}, site, oblique_moment, {});
    std::vector<double> forces(mesh.runs.end);
    for (std::size_t p = 0; p < load.points.size(); ++p) forces[load.points[p]] += load.forces[p].x;
    return forces;
  };
  // A step is 2% of the least distance between points, so a straight line predicts the next load to 1e-3 or so.
  std::vector<double> before = load_at(0), now = load_at(1);
  for (int step = 2; step < 2000; ++step) {
    for (std::size_t p = 0; p < now.size(); ++p) before[p] = 2 * now[p] - before[p];
    std::swap(before, now);
    const std::vector<double> predicted = std::exchange(now, load_at(step));
    ASSERT_LT(misfit(predicted, now), 5e-3) << step;
  }
}

/// The two planets turn in opposite senses, as reciprocity asks: Dahlen & Tromp (1998), Theoretical Global
/// Seismology, 4.2.
class Reciprocity : public testing::TestWithParam<int> {
 protected:
  static Physics reversed(Physics physics) {
    physics.rotation_rate *= -1;
    return physics;
  }
  static std::vector<double> along(Vec3 force, const Seismogram& seismogram) {
    const auto& [x, y, z] = seismogram.displacement;
    std::vector<double> work;
    work.reserve(x.size());
    for (std::size_t n = 0; n < x.size(); ++n) work.push_back(dot(force, {x[n], y[n], z[n]}));
    return work;
  }

  const int nex = GetParam() == 1 ? 16 : 6;
  const MeshSpec spec{.chunks = GetParam(), .nex_xi = nex, .nex_eta = nex};
  Experiment planet{rough_toy_earth(), spec, every_switch}, mirror{rough_toy_earth(), spec, reversed(every_switch)};
  const Site here = site_at(65, 20, 100), there = site_at(55, 170, 0);
  const Vec3 push{3e15, -1e15, 2e15}, pull{-1e15, 2e15, 4e15};
  const TimeFunction pulse = gaussian_pulse(300);
};

TEST_P(Reciprocity, HoldsBetweenTwoForces) {
  const Seismogram forth = planet.record({{here, {}, push, pulse}}, {{there}}, one_hour)[0];
  const Seismogram back = mirror.record({{there, {}, pull, pulse}}, {{here}}, one_hour)[0];
  EXPECT_LT(misfit(along(pull, forth), along(push, back)), 2e-5);
}

TEST_P(Reciprocity, HoldsBetweenAMomentAndAStrain) {
  const TimeFunction slow = gaussian_pulse(900);
  const Seismogram forth = planet.record({{here, oblique_moment, {}, slow}}, {{there}}, one_hour)[0];
  const Mat3 axes = south_east_up(0.3, 2), m = axes * oblique_moment * transposed(axes);
  const auto e = mirror.record({{there, {}, pull, slow}}, {{here, axes}}, one_hour, true)[0].strain;
  std::vector<double> work(one_hour.samples);
  for (std::size_t n = 0; n < work.size(); ++n) {
    work[n] = m[0].x * e[0][n] + m[1].y * e[1][n] + m[2].z * e[2][n] +
              2 * (m[0].y * e[3][n] + m[0].z * e[4][n] + m[1].z * e[5][n]);
  }
  // A moment acts through several elements and a strain is read from one, so the two agree only as far as the mesh
  // resolves the wave.
  EXPECT_LT(misfit(along(pull, forth), work), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Chunks, Reciprocity, testing::Values(1, 6));

class RoughPlanet : public testing::Test {
 protected:
  std::vector<double> traces(const std::vector<Source>& sources, const TimeGrid& grid = one_hour) {
    return joined(planet.record(sources, few_stations, grid));
  }
  Experiment planet{rough_toy_earth(), globe(6), every_switch};
};

TEST_F(RoughPlanet, AddsSourcesInAnyOrder) {
  // Two of them share an element, and one acts late.
  const Source shallow{site_at(10, 10, 15), oblique_moment, {}, smooth_step(300, -200)};
  const Source deep{site_at(10, 10, 600), {}, {1e14, 2e14, -1e14}, gaussian_pulse(400, 1500)};
  std::vector<double> sum(traces({deep_earthquake}));
  for (const Source& source : {shallow, deep}) {
    const std::vector<double> alone = traces({source});
    std::ranges::transform(sum, alone, sum.begin(), std::plus());
  }
  EXPECT_LT(misfit(traces({shallow, deep, deep_earthquake}), sum), 2e-5);
  EXPECT_LT(misfit(traces({deep_earthquake, deep, shallow}), sum), 2e-5);
}

TEST_F(RoughPlanet, BeginsALongerRecordWithTheSameSamples) {
  std::vector<Seismogram> longer = planet.record({deep_earthquake}, few_stations, {0, 20, 901});
  for (Seismogram& seismogram : longer) {
    for (std::vector<float>& trace : seismogram.displacement) trace.resize(one_hour.samples);
  }
  EXPECT_LT(misfit(traces({deep_earthquake}), joined(longer)), 2e-5);
}

TEST_F(RoughPlanet, EndsARecordCleanlyJustBeforeASharpArrival) {
  Source sharp = deep_earthquake;
  sharp.history = smooth_step(30);
  const std::vector<double> whole = traces({sharp});
  constexpr TimeGrid brief{one_hour.start, one_hour.interval, 16};
  const std::vector<double> start = traces({sharp}, brief);
  double largest = 0, error = 0;
  for (const double sample : whole) largest = std::max(largest, std::abs(sample));
  for (std::size_t n = 0; n < start.size(); ++n) {
    error = std::max(error, std::abs(start[n] - whole[n / brief.samples * one_hour.samples + n % brief.samples]));
  }
  EXPECT_LT(error, 1e-5 * largest);
}

TEST_F(RoughPlanet, GivesALoneLateSampleItsValueInAWholeRecord) {
  const std::vector<double> whole = traces({deep_earthquake});
  std::vector<double> expected;
  for (std::size_t n = 100; n < whole.size(); n += one_hour.samples) expected.push_back(whole[n]);
  EXPECT_LT(misfit(traces({deep_earthquake}, {one_hour.time(100), one_hour.interval, 1}), expected), 2e-5);
}

TEST_F(RoughPlanet, ScalesFromAFootstepToAGreatEarthquake) {
  const std::vector<double> reference = traces({deep_earthquake});
  for (const double factor : {1e-18, 1e4}) {
    Source source = deep_earthquake;
    for (Vec3& row : source.moment) row = factor * row;
    std::vector<double> scaled = traces({source});
    for (double& sample : scaled) sample /= factor;
    EXPECT_LT(misfit(scaled, reference), 2e-5);
  }
}

TEST_F(RoughPlanet, StaysAtRestUntilASourceBegins) {
  const Source late{deep_earthquake.site, oblique_moment, {}, smooth_step(300, 1e5)};
  for (const double sample : traces({late})) ASSERT_EQ(sample, 0);
}

TEST_F(RoughPlanet, RefusesASourceInItsFluid) {
  EXPECT_THROW(traces({{site_at(0, 0, 3500), oblique_moment, {}, smooth_step(300)}}), InputError);
}

std::vector<double> traces_on(Backend& backend, const MeshSpec& spec) {
  Experiment planet(rough_toy_earth(), spec, every_switch, backend);
  return joined(planet.record({{site_at(70, 40, 1500), oblique_moment, {}, smooth_step(300)}}, {few_stations.front()},
                              {0, 20, 100}));
}

TEST(Threads, DoNotChangeABit) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const std::vector<double> alone = traces_on(default_backend(), globe(6));
  omp_set_num_threads(2);
  EXPECT_EQ(traces_on(default_backend(), globe(6)), alone);
  omp_set_num_threads(threads);
}

TEST(Backends, AgreeAndFreeEveryBuffer) {
  for (const MeshSpec& spec : {MeshSpec{.chunks = 1, .nex_xi = 6, .nex_eta = 6}, globe(3)}) {
    const std::vector<double> reference = traces_on(default_backend(), spec);
    for (const std::unique_ptr<Backend>& backend : available_backends()) {
      EXPECT_LT(misfit(traces_on(*backend, spec), reference), 2e-5) << backend->info().name;
      EXPECT_GT(backend->peak_bytes(), 0);
      EXPECT_EQ(backend->bytes_in_use(), 0);
    }
  }
}

}  // namespace
}  // namespace lehmann
