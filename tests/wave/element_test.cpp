/// The elements' forces, on every back end.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "mesher/quadrature.hpp"
#include "wave/experiment.hpp"

namespace lehmann {
namespace {

/// Stiffness [GPa] that breaks every symmetry, and leaves the whole positive.
Stiffness uneven_stiffness() {
  Stiffness stiffness{};
  for (std::size_t i = 0; i < stiffness.size(); ++i) stiffness[i] = 10 * std::sin(1.0 + 2.0 * static_cast<double>(i));
  return stiffness;
}

/// The upper triangle of Love's stiffness about the third axis.
Stiffness voigt_matrix(const Material& material) {
  const PointModel m = point_model(material);
  return {m.a, m.a - 2.0 * m.n, m.f, 0, 0, 0, m.a, m.f, 0, 0, 0, m.c, 0, 0, 0, m.l, 0, 0, m.l, 0, m.n};
}

Overlay general_overlay(const Stiffness& extra) {
  return {.range = {0, toy_radius},
          .anisotropy = Overlay::Anisotropy::general,
          .extra_stiffness = [extra](const MapPoint&, double) { return extra; }};
}

const Material layered_rock{.density = 3.4, .vpv = 7.6, .vph = 8.3, .vsv = 4.2, .vsh = 4.7, .eta = 0.9};

/// strain : stiffness : strain / 2,  with the stiffness on the axes south, east and up.
double energy_density(const Stiffness& stiffness, const Mat3& gradient, Vec3 position) {
  const Mat3 axes = south_east_up(latitude_of(position), longitude_of(position));
  const Mat3 g = axes * gradient * transposed(axes);
  const std::array strain{g[0].x, g[1].y, g[2].z, g[1].z + g[2].y, g[0].z + g[2].x, g[0].y + g[1].x};
  double energy = 0;
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j) energy += (i == j ? 0.5 : 1) * stiffness[index++] * strain[i] * strain[j];
  }
  return energy;
}

/// A few curved elements of one medium in each radial degree, and a fluid under them if that is the medium.
class CurvedElements : public testing::TestWithParam<Medium> {
 protected:
  static Material material() {
    return GetParam() == FLUID ? isotropic(10, 9, 0) : GetParam() == ISOTROPIC ? toy_rock : layered_rock;
  }
  static Stiffness extra() { return GetParam() == GENERAL ? uneven_stiffness() : Stiffness{}; }

  static EarthModel planet() {
    std::vector<Shell> shells;
    for (int depth = 0; depth < toy_radius; depth = 2 * depth + 30) {
      const double top = toy_radius - depth, thickness = depth + 30;
      const bool lid = GetParam() == FLUID && shells.empty();
      shells.insert(shells.begin(), uniform_shell(std::max(top - thickness, 0.0), top, lid ? toy_rock : material()));
    }
    Heterogeneity heterogeneity;
    if (GetParam() == GENERAL) heterogeneity.overlays.push_back(general_overlay(extra()));
    return EarthModel({"shells", shells}, heterogeneity);
  }

  static MeshSpec patch() {
    MeshSpec spec = block(3000, 1890, 3);
    spec.rotation = transposed(south_east_up(0.5, 1));
    return spec;
  }

  /// u . K u / 2 over a set's elements, for  u = gradient (x - centre).  A fluid takes the first component.
  double stored_energy(Backend& backend, const ElementSet& set, const Mat3& gradient) const {
    const Vec3 centre = 5400 * direction_at(0.5, 1);
    std::vector<Float4> field, forces(experiment.positions.size());
    for (const Vec3 position : experiment.positions) {
      const Vec3 u = gradient * (position - centre);
      field.push_back({static_cast<float>(u.x), static_cast<float>(u.y), static_cast<float>(u.z), 0});
    }
    const DeviceBuffer<Float4> displacement(backend, field, "displacement");
    DeviceBuffer<Float4> momentum(backend, field.size(), "momentum");
    const std::unique_ptr<ElementForces> elements = backend.prepare({set});
    elements->add({}, displacement, momentum);
    momentum.download(forces);
    double energy = 0;
    for (std::size_t p = 0; p < field.size(); ++p) energy -= dot(vector_of(field[p]), vector_of(forces[p])) / 2;
    return energy;
  }

  [[nodiscard]] double exact_energy(int levels, const Mat3& gradient) const {
    Stiffness stiffness = voigt_matrix(material());
    for (std::size_t i = 0; i < stiffness.size(); ++i) stiffness[i] += extra()[i];
    double energy = 0;
    for (std::size_t e = 0; e < experiment.mesh.size(); ++e) {
      const Layer& layer = experiment.mesh.layer_of(e);
      if (layer.levels() != levels || layer.fluid != (GetParam() == FLUID)) continue;
      for_each_point(experiment.mesh, experiment.model.shapes[e], e, [&](const QuadraturePoint& point) {
        energy += point.volume * (layer.fluid ? dot(gradient[0], gradient[0]) / (2 * material().density)
                                              : energy_density(stiffness, gradient, point.frame.position));
      });
    }
    return energy;
  }

  Experiment experiment{planet(), patch(), {.shortest_period = 300}};
};

TEST_P(CurvedElements, StoreEnergyInStrainAndNoneInRotation) {
  constexpr Mat3 shear{{{0, 1, 0}, {}, {}}}, mixed{{{0.3, -0.8, 0.5}, {0.2, 0.9, 0.4}, {0.7, 0.1, -0.6}}};
  constexpr Mat3 rotation{{{0, 0.6, -0.3}, {-0.6, 0, 0.7}, {0.3, -0.7, 0}}};
  const ElementSets sets = make_element_sets(experiment.problem, AbsorptionBand(300), {});
  for (const std::unique_ptr<Backend>& backend : available_backends()) {
    std::set<int> levels_seen;
    for (const ElementSet& set : sets.interior) {
      if (set.medium != GetParam()) continue;
      SCOPED_TRACE(backend->info().name + ", levels: " + std::to_string(set.levels));
      levels_seen.insert(set.levels);
      // Elements represent linear fields exactly, so only round-off separates u . K u / 2 from theory.
      const double round_off = 1e-5 * exact_energy(set.levels, mixed);
      for (const Mat3& gradient : {shear, mixed}) {
        EXPECT_NEAR(stored_energy(*backend, set, gradient), exact_energy(set.levels, gradient), round_off);
      }
      if (set.medium == FLUID) continue;
      EXPECT_NEAR(stored_energy(*backend, set, rotation), 0, round_off);
    }
    EXPECT_EQ(levels_seen, (std::set{3, 4, 5}));
  }
}

INSTANTIATE_TEST_SUITE_P(EachMedium, CurvedElements, testing::Values(FLUID, ISOTROPIC, RADIAL, GENERAL));

/// With gravity and attenuation, so that what a general stiffness keeps beside its constants counts too.
std::vector<double> shaking_of(const EarthModel& earth) {
  Experiment experiment(earth, globe(6), {.shortest_period = 600, .attenuation = Attenuation::full, .gravity = true});
  return joined(experiment.record({{site_at(20, 30, 500), oblique_moment, {}, smooth_step(400)}},
                                  {{site_at(-10, 70, 0)}, {site_at(85, -100, 300)}}, {0, 20, 200}));
}

TEST(GeneralStiffness, ReproducesIsotropyAndRadialAnisotropy) {
  for (Material rock : {toy_rock, layered_rock}) {
    // The constants make up for a base whose P waves are too slow.
    Material base = rock;
    base.vpv = base.vph = 0.9 * rock.vpv;
    rock.q_mu = base.q_mu = 0;
    Stiffness rest = voigt_matrix(rock);
    for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= voigt_matrix(base)[i];
    Overlay overlay = general_overlay(rest);
    overlay.apply = [base](const MapPoint&, double, Material& material) { material = base; };
    const RadialModel model("mantle and core",
                            {uniform_shell(0, 3000, isotropic(8, 10, 5, 200)), uniform_shell(3000, toy_radius, rock)});
    overlay.range.bottom = 3000;
    EXPECT_LT(misfit(shaking_of(EarthModel(model, {{overlay}})), shaking_of(EarthModel(model))), 2e-5);
  }
}

TEST(GeneralStiffness, AttenuatesLikeTheMediumThatItEquals) {
  Material rock = layered_rock;
  rock.q_mu = 50;
  const RadialModel model = homogeneous_sphere(rock);
  EXPECT_LT(misfit(shaking_of(EarthModel(model, {{general_overlay({})}})), shaking_of(EarthModel(model))), 2e-5);
}

}  // namespace
}  // namespace lehmann
