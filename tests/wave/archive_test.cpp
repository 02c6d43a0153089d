/// A wavefield goes on from its archived state, on any back end and with any rim.
#include <gtest/gtest.h>

#include "wave/experiment.hpp"
#include "wave/store_in_memory.hpp"

namespace lehmann {
namespace {

/// A chunk with solids, a fluid, attenuation and a fast rotation. A rim on faces without a condition changes nothing
/// but the form in which their points are stepped, just as a border between ranks does.
class ArchivedPlanet {
 public:
  ArchivedPlanet(Backend& backend, RimChoice rim)
      : mesh_({.chunks = 1, .nex_xi = 6, .nex_eta = 6}, earth_, rim),
        model_(sample_model(mesh_, earth_)),
        field_(backend, problem_, {}),
        simulation_(backend, field_, problem_, {}, choose_time_step(field_, problem_), sources_,
                    {receivers_, {-300, 10, 200}, true}) {}

  void archive(StoreInMemory& store) {
    StateArchive archive(store, mesh_, {});
    simulation_.archive(archive);
  }
  void advance(int steps) { simulation_.advance(steps); }
  std::vector<double> finish() {
    advance(simulation_.steps());
    const std::vector<Seismogram> seismograms{simulation_.seismogram(0), simulation_.seismogram(1)};
    return joined(seismograms);
  }

 private:
  const EarthModel earth_{toy_earth()};
  const Physics physics_{
      .shortest_period = 600, .attenuation = Attenuation::full, .gravity = true, .rotation_rate = 2e-3};
  const std::vector<Source> sources_{{site_at(70, 40, 1500), oblique_moment, {}, gaussian_pulse(300)}};
  const std::vector<Receiver> receivers_{{site_at(60, -100, 0)}, {site_at(80, 10, 2500)}};
  const Mesh mesh_;
  const MeshModel model_;
  const Discretization problem_{earth_, mesh_, model_, physics_};
  Wavefield field_;
  Simulation simulation_;
};

struct Interrupted {
  StoreInMemory store;
  std::vector<double> expected;
};

Interrupted interrupted(Backend& backend, RimChoice rim) {
  Interrupted run;
  ArchivedPlanet planet(backend, rim);
  planet.advance(251);
  planet.archive(run.store);
  run.store.loading = true;
  run.expected = planet.finish();
  return run;
}

std::vector<double> resumed(Interrupted& run, Backend& backend, RimChoice rim) {
  ArchivedPlanet planet(backend, rim);
  planet.archive(run.store);
  return planet.finish();
}

TEST(ArchivedRun, GoesOnWithTheSameBits) {
  Interrupted run = interrupted(default_backend(), {});
  EXPECT_EQ(run.expected, ArchivedPlanet(default_backend(), {}).finish());
  EXPECT_EQ(resumed(run, default_backend(), {}), run.expected);
}

TEST(ArchivedRun, GoesOnWherePointsHaveJoinedOrLeftTheRim) {
  for (const bool on_rim : {false, true}) {
    Interrupted run = interrupted(default_backend(), {on_rim, on_rim});
    EXPECT_LT(misfit(resumed(run, default_backend(), {!on_rim, !on_rim}), run.expected), 2e-5) << on_rim;
  }
}

TEST(ArchivedRun, GoesOnOnEveryBackEnd) {
  Interrupted run = interrupted(default_backend(), {});
  for (const auto& backend : available_backends()) {
    ArchivedPlanet planet(*backend, {});
    planet.archive(run.store);
    planet.advance(20);
    Interrupted later;
    planet.archive(later.store);
    later.store.loading = true;
    EXPECT_LT(misfit(resumed(later, default_backend(), {}), run.expected), 1e-4) << backend->info().name;
  }
}

}  // namespace
}  // namespace lehmann
