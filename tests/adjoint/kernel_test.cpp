// Kernels against central finite differences of the misfit, with attenuation, rotation, gravity, the fluid core, the
// ocean and absorbing faces all on.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "adjoint/kernel_run.hpp"
#include "base/gll.hpp"
#include "wave/experiment.hpp"
#include "wave/store_in_memory.hpp"

namespace lehmann {
namespace {

constexpr std::size_t generous = std::size_t{1} << 32;

/// Flattened about as the Earth is, and under 20 km of water.
EarthModel flattened(const RadialModel& model, InnerRelief relief = {}) {
  return EarthModel(model, {},
                    {.uniform_water = 20, .inner_relief = std::move(relief), .ellipticity = Ellipticity(model, 7e-5)});
}

/// A linear misfit on a small planet, whose model can be changed point by point.
class Inversion {
 public:
  explicit Inversion(const MeshSpec& spec, const Physics& physics = every_switch, Backend& backend = default_backend(),
                     EarthModel earth = rough_toy_earth())
      : earth_(std::move(earth)),
        physics_(physics),
        mesh_(spec, earth_, rim_for(physics)),
        model_(spread_out()),
        backend_(backend) {
    const Discretization problem{earth_, mesh_, model_, physics_};
    Wavefield field(default_backend(), problem, {});
    time_step_ = 0.95 * choose_time_step(field, problem);  // the changed models have to be stable too
    for (const Receiver& receiver : receivers_) {
      AdjointSource& source = adjoint_sources_.emplace_back(AdjointSource{receiver, grid_});
      for (int c = 0; c < 3; ++c) {
        for (int n = 0; n < grid_.samples; ++n) {
          const double x = (grid_.time(n) - 1900 - 150 * c) / 420;
          source.force[c].push_back(static_cast<float>((c - 0.7) * x * std::exp(-x * x)));
        }
      }
    }
  }

  /// Puts the source and the receivers on opposite sides of the core. Differences of the misfit have to stand well
  /// clear of its round-off, 1e-6, and shallow ones hardly feel the inner core.
  void look_through_core() {
    sources_[0].site = site_at(62, 10, 2500);
    adjoint_sources_[0].receiver = receivers_[0] = {site_at(-50, 170, 2500)};
    adjoint_sources_[1].receiver = receivers_[1] = {site_at(-20, -120, 2500)};
  }

  /// Puts the source and the receivers at this depth, nearer to the pole.
  void move_to_depth(double depth) {
    sources_[0].site = site_at(70, 10, depth);
    adjoint_sources_[0].receiver = receivers_[0] = {site_at(68, 170, depth)};
    adjoint_sources_[1].receiver = receivers_[1] = {site_at(72, -80, depth)};
  }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  void shorten_step(double factor) { time_step_ *= factor; }

  [[nodiscard]] Sensitivity sensitivity(const KernelChoice& choice,
                                        Checkpoints& checkpoints = Checkpoints::none()) const {
    const Discretization problem{earth_, mesh_, model_, physics_};
    Wavefield field(backend_, problem, {});
    Simulation forward(backend_, field, problem, {}, time_step_, sources_, {receivers_, grid_});
    KernelRun run(backend_, field, forward, problem, {}, choice);
    run.advance_forward(forward.steps());
    int done = 0;
    Sensitivity result = run.run_adjoint(adjoint_sources_, [&](int steps) { done = steps; }, checkpoints);
    EXPECT_EQ(done, run.adjoint_steps());
    return result;
  }

  /// Changes a point by a share of the perturbation, and returns the kernel's prediction of what that does.
  using Change =
      std::function<double(PointModel&, ExtraStiffness*, double share, const Sensitivity&, std::size_t point)>;

  /// The predicted over the true change of the misfit, for a Gaussian blob in the solid or the fluid.
  [[nodiscard]] double prediction_over_truth(const Sensitivity& kernels, Vec3 centre, double width, bool fluid,
                                             const Change& change, bool general = false) const {
    double predicted = 0, actual = 0;
    for (const double sign : {1, -1}) {
      MeshModel changed = model_;
      for (LayerModel& layer : changed.layers) {
        if (!general) continue;
        layer.symmetry = Symmetry::general;
        layer.extra.assign(layer.points.size(), {});
      }
      for (std::size_t e = 0; e < mesh_.size(); ++e) {
        const Layer& layer = mesh_.layer_of(e);
        const GllBasis &across = gll_basis(4), &upward = gll_basis(layer.radial_degree);
        LayerModel& values = changed.layers[mesh_.element(e).layer];
        for (int p = 0; p < layer.points() && layer.fluid == fluid; ++p) {
          const Frame at = model_.shapes[e].at({across.points[p % 5], across.points[p / 5 % 5], upward.points[p / 25]});
          const double volume =
              determinant(at.tangents) * across.weights[p % 5] * across.weights[p / 5 % 5] * upward.weights[p / 25];
          const double share = sign * std::exp(-std::pow(norm(at.position - centre) / width, 2));
          const std::size_t index = changed.offset(mesh_, e) + p;
          predicted += sign * volume *
                       change(values.points[index], general ? &values.extra[index] : nullptr, share, kernels,
                              kernels.starts[e] + p);
        }
      }
      actual += sign * misfit_of(changed);
    }
    return predicted / actual;
  }

  /// The same for hills on the discontinuity at this radius. As in an inversion they follow the smoothed kernel, so
  /// their effects do not cancel. They end short of the absorbing faces of a chunk around the pole. The layers on both
  /// sides stretch with them, and with a `skin` the surfaces at that distance go half as far the other way.
  [[nodiscard]] double prediction_over_truth(const Sensitivity& kernels, double radius, double height,
                                             double skin = 0) const {
    const std::vector<KernelPoint> points = face_points(kernels, radius);
    const auto hills = [&](Vec3 up) {
      double sum = 0;
      for (const KernelPoint& point : points) {
        sum += norm(point.area) * point.kernel * std::exp(-std::pow(angle_between(up, point.position) / 0.2, 2));
      }
      return sum * std::pow(std::cos(std::min(2.2 * angle_between(up, {0, 0, 1}), pi / 2)), 2);
    };
    double largest = 0, predicted = 0, actual = 0;
    for (const KernelPoint& point : points) largest = std::max(largest, std::abs(hills(point.position)));
    for (const double sign : {1, -1}) {
      MeshModel changed = model_;
      for (const double offset : std::set{0.0, skin, -skin}) {
        const double scale = sign * height / largest * (offset == 0 ? 1 : -0.5);
        lift_nodes(radius + offset, [&](Vec3 up) { return scale * hills(up); }, changed);
      }
      for (const KernelPoint& point : points) {
        const Vec3 moved = changed.shapes[point.element].at(point.reference).position;
        predicted += sign * point.kernel * dot(moved - point.position, point.area);
      }
      actual += sign * misfit_of(changed);
    }
    return predicted / actual;
  }

 private:
  struct KernelPoint {
    int element;
    Vec3 reference, position, area;
    double kernel;
  };

  [[nodiscard]] std::vector<KernelPoint> face_points(const Sensitivity& kernels, double radius) const {
    const GllBasis& basis = gll_basis(4);
    std::vector<KernelPoint> points;
    for (const auto& [element, kernel] : kernels.boundaries) {
      for (int line = 0; line < 25 && mesh_.layer_of(element).bottom == radius; ++line) {
        const Vec3 reference{basis.points[line % 5], basis.points[line / 5], -1};
        const auto [position, tangents] = model_.shapes[element].at(reference);
        const Vec3 area = basis.weights[line % 5] * basis.weights[line / 5] * cross(tangents[0], tangents[1]);
        points.push_back({element, reference, position, area, kernel[line]});
      }
    }
    return points;
  }

  /// Those at one undeformed radius.
  void lift_nodes(double radius, const ScalarField& height, MeshModel& model) const {
    const auto rise = [&](const MapPoint& place) { return std::array{height(place.up), 0.0}; };
    const EarthModel moved = flattened(earth_.reference(), {{radius - 1, radius, radius + 1, radius + 2}, rise});
    for (std::size_t e = 0; e < mesh_.size(); ++e) {
      const Shape shape = deformed_shape(mesh_.lattice, mesh_.element(e), moved);
      for (std::size_t m = 0; m < shape.coefficients.size(); ++m) {
        model.shapes[e].coefficients[m] += shape.coefficients[m] - model_.shapes[e].coefficients[m];
      }
    }
  }

  /// Every element gets its own values, and room for anisotropy.
  [[nodiscard]] MeshModel spread_out() const {
    MeshModel model = sample_model(mesh_, earth_);
    for (LayerModel& layer : model.layers) {
      layer.symmetry = Symmetry::radial;
      const LargeVector<PointModel> one = layer.points;
      for (std::size_t copy = 1; layer.uniform && copy < layer.elements.size(); ++copy) {
        layer.points.append_range(one);
      }
      layer.uniform = false;
    }
    return model;
  }

  [[nodiscard]] double misfit_of(const MeshModel& model) const {
    const Discretization problem{earth_, mesh_, model, physics_};
    Wavefield field(backend_, problem, {});
    Simulation forward(backend_, field, problem, {}, time_step_, sources_, {receivers_, grid_});
    forward.advance(forward.steps());
    double sum = 0;
    for (std::size_t r = 0; r < receivers_.size(); ++r) {
      const Seismogram seismogram = forward.seismogram(r);
      for (int c = 0; c < 3; ++c) {
        for (int n = 0; n < grid_.samples; ++n) {
          sum += grid_.interval * adjoint_sources_[r].force[c][n] * seismogram.displacement[c][n];
        }
      }
    }
    return sum;
  }

  EarthModel earth_;
  Physics physics_;
  Mesh mesh_;
  MeshModel model_;
  Backend& backend_;
  double time_step_ = 0;
  TimeGrid grid_{-600, 20, 211};
  std::vector<Source> sources_{{site_at(62, 10, 700), oblique_moment, {}, smooth_step(260)}};
  std::vector<Receiver> receivers_{{site_at(60, 170, 0)}, {site_at(66, -80, 300)}};
  std::vector<AdjointSource> adjoint_sources_;
};

/// Changes one member of a point's model by `size` times itself.
Inversion::Change relative(float PointModel::* member, float PointSensitivity::* kernel, double size = 0.02) {
  return [=](PointModel& point, ExtraStiffness*, double share, const Sensitivity& kernels, std::size_t p) {
    const double change = size * share * point.*member;
    point.*member += static_cast<float>(change);
    return change * kernels.points[p].*kernel;
  };
}

struct Perturbation {
  const char* name;
  double radius, width;
  bool fluid;
  Inversion::Change change;
};

void expect_exact(const Inversion& inversion, const std::vector<Perturbation>& perturbations) {
  const Sensitivity kernels = inversion.sensitivity({.device_budget = generous});
  for (const auto& [name, radius, width, fluid, change] : perturbations) {
    const Vec3 centre = radius * direction_at(75 * degree, 40 * degree);
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, centre, width, fluid, change), 1, 0.01) << name;
  }
}

TEST(KernelsOfAGlobe, PredictTheMantlesDensityModuliAndQ) {
  expect_exact(Inversion(globe(8)),
               {{"density", 5000, 900, false, relative(&PointModel::density, &PointSensitivity::density)},
                {"A", 5000, 900, false, relative(&PointModel::a, &PointSensitivity::a)},
                {"C", 5000, 900, false, relative(&PointModel::c, &PointSensitivity::c)},
                {"L", 5000, 900, false, relative(&PointModel::l, &PointSensitivity::l)},
                {"N", 5000, 900, false, relative(&PointModel::n, &PointSensitivity::n)},
                {"F", 5000, 900, false, relative(&PointModel::f, &PointSensitivity::f)},
                {"1 / Q", 5000, 900, false, relative(&PointModel::loss, &PointSensitivity::loss, 0.15)}});
}

TEST(KernelsOfAGlobe, PredictBothCores) {
  Inversion inversion(globe(8));
  inversion.look_through_core();
  expect_exact(inversion,
               {{"fluid density", 2450, 2000, true, relative(&PointModel::density, &PointSensitivity::density, 0.04)},
                {"fluid modulus", 2450, 2000, true, relative(&PointModel::c, &PointSensitivity::c, 0.04)},
                {"inner density", 0, 1200, false, relative(&PointModel::density, &PointSensitivity::density, 0.1)},
                {"inner L", 0, 1200, false, relative(&PointModel::l, &PointSensitivity::l, 0.08)}});
}

TEST(LongKernelsOfAGlobe, PredictTheRestOfTheInnerCore) {
  Inversion inversion(globe(8));
  inversion.look_through_core();
  // The kernel of A cancels in a plain blob, down to the misfit's round-off.
  const auto along_kernel = [](PointModel& point, ExtraStiffness*, double share, const Sensitivity& k, std::size_t p) {
    return relative(&PointModel::a, &PointSensitivity::a, std::copysign(0.05, k.points[p].a))(point, {}, share, k, p);
  };
  expect_exact(inversion, {{"A", 0, 1200, false, along_kernel},
                           {"C", 0, 1200, false, relative(&PointModel::c, &PointSensitivity::c, 0.05)},
                           {"1 / Q", 0, 1200, false, relative(&PointModel::loss, &PointSensitivity::loss, 0.6)}});
}

const MeshSpec small_region{.chunks = 1, .nex_xi = 8, .nex_eta = 8};

TEST(KernelsOfARegion, PredictAnyOf21ConstantsBetweenAbsorbingFaces) {
  const Inversion inversion(small_region);
  const Sensitivity kernels = inversion.sensitivity({.stiffness = true, .device_budget = generous});
  for (const int constant : {0, 4, 8, 13, 16, 20}) {
    const auto change = [=](PointModel&, ExtraStiffness* extra, double share, const Sensitivity& k, std::size_t p) {
      (*extra)[constant] = static_cast<float>(8 * share);
      return 8 * share * k.stiffness[p][constant];
    };
    const Vec3 centre = 5200 * direction_at(78 * degree, 40 * degree);
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, centre, 700, false, change, true), 1, 0.01) << constant;
    if (constant != 0 && constant != 20) continue;
    const Vec3 on_face = 5200 * direction_at(45 * degree, 0);
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, on_face, 900, false, change, true), 1, 0.01) << constant;
  }
}

TEST(KernelsOfAGlobe, PredictARotatingFluidWithoutGravityOrAttenuation) {
  const Inversion inversion(globe(8), {.shortest_period = 600, .rotation_rate = 6e-4});
  const Sensitivity kernels = inversion.sensitivity({.device_budget = generous});
  for (const auto& change :
       {relative(&PointModel::density, &PointSensitivity::density), relative(&PointModel::c, &PointSensitivity::c)}) {
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, {900, 1000, 2000}, 1500, true, change), 1, 0.01);
  }
}

constexpr double icb_radius = 3000, cmb_radius = 4200, step_radius = 5100;
const MeshSpec deep_region{.chunks = 1, .nex_xi = 8, .nex_eta = 8, .cutoff_depth = 3900};

/// An anisotropic upper mantle with Q = 70, a lower one with Q = 600, and two cores. With a `skin`, each discontinuity
/// has two layers of that thickness on both sides, and the fluid's density has a gradient.
EarthModel layered_planet(double skin = 0) {
  const auto fluid = [=](double r) { return isotropic(9 - (skin > 0 ? 1e-3 * (r - 3600) : 0), 8.5, 0); };
  std::vector<Shell> shells;
  for (const Shell& shell : {uniform_shell(0, icb_radius, isotropic(11, 10, 4.5, 110)),
                             {icb_radius, cmb_radius, fluid},
                             uniform_shell(cmb_radius, step_radius, isotropic(5, 11, 6, 600)),
                             uniform_shell(step_radius, toy_radius, {4, 9.6, 10, 5.2, 5.5, 0.95, 70})}) {
    std::set<double> radii{shell.bottom, shell.top};
    if (shell.bottom > 0) radii.insert({shell.bottom + skin, shell.bottom + 2 * skin});
    if (shell.top < toy_radius) radii.insert({shell.top - skin, shell.top - 2 * skin});
    for (auto top = std::next(radii.begin()); top != radii.end(); ++top)
      shells.push_back({*std::prev(top), *top, shell.at});
  }
  return flattened({"layered planet", shells});
}

TEST(KernelsOfARegion, PredictAChangeOnAnAbsorbingFace) {
  const Inversion inversion(deep_region, every_switch, default_backend(), layered_planet());
  const Sensitivity kernels = inversion.sensitivity({.device_budget = generous});
  const auto expect_exact_at = [&](Vec3 centre, bool fluid, auto member, auto kernel, double size) {
    const double ratio = inversion.prediction_over_truth(kernels, centre, 900, fluid, relative(member, kernel, size));
    EXPECT_NEAR(ratio, 1, 0.01) << norm(centre);
  };
  const Vec3 side = direction_at(45 * degree, 0);
  expect_exact_at(5200 * side, false, &PointModel::density, &PointSensitivity::density, 0.04);
  expect_exact_at(5200 * side, false, &PointModel::a, &PointSensitivity::a, 0.04);
  expect_exact_at(5200 * side, false, &PointModel::n, &PointSensitivity::n, 0.04);
  expect_exact_at(3600 * side, true, &PointModel::c, &PointSensitivity::c, 0.08);
}

struct CheckpointHalfWay final : Checkpoints {
  explicit CheckpointHalfWay(const Mesh& mesh) : archive(store, mesh, {}) {}
  void resume(const StateDescription& state) override {
    if (store.loading) state(archive);
  }
  void offer(double done, const StateDescription& state) override {
    if (done >= 0.5 && !store.loading) state(archive), store.loading = true;
  }

  StoreInMemory store;
  StateArchive archive;
};

TEST(KernelsOfARegion, GoOnFromACheckpointWithoutTheFacesProducts) {
  const Inversion inversion(small_region);
  CheckpointHalfWay checkpoints(inversion.mesh());
  const Sensitivity whole = inversion.sensitivity({.device_budget = generous}, checkpoints);
  ASSERT_EQ(checkpoints.store.arrays.erase("absorption products"), 1U);  // as version 0.2.0 wrote it
  const Sensitivity resumed = inversion.sensitivity({.device_budget = generous}, checkpoints);
  std::set<std::size_t> on_faces, changed;
  for (const Face face : inversion.mesh().cuts) on_faces.insert(face.element);
  for (std::size_t e = 0; e < inversion.mesh().size(); ++e) {
    for (std::size_t p = whole.starts[e]; p < whole.starts[e + 1]; ++p) {
      if (resumed.points[p].density != whole.points[p].density) changed.insert(e);
    }
  }
  EXPECT_EQ(changed, on_faces);
}

TEST(KernelsOfARegion, PredictQInLayersThatDifferWidely) {
  const Inversion inversion(deep_region, every_switch, default_backend(), layered_planet());
  const Sensitivity kernels = inversion.sensitivity({.device_budget = generous});
  for (const float q : {70.0F, 600.0F}) {
    const auto change = [=](PointModel& point, ExtraStiffness*, double share, const Sensitivity& k, std::size_t p) {
      const double added = std::abs(point.loss * q - 1) < 0.01 ? share * (q < 100 ? 0.35 : 0.9) / q : 0;
      point.loss += static_cast<float>(added);
      return added * k.points[p].loss;
    };
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, {600, 500, 5000}, 1500, false, change), 1, 0.01) << q;
  }
}

TEST(KernelsOfARegion, PredictTheFluidBetweenAbsorbingFaces) {
  Inversion inversion(deep_region, every_switch, default_backend(), layered_planet());
  inversion.move_to_depth(1400);
  expect_exact(inversion,
               {{"density", 3600, 700, true, relative(&PointModel::density, &PointSensitivity::density, 0.05)},
                {"modulus", 3600, 700, true, relative(&PointModel::c, &PointSensitivity::c, 0.05)}});
}

// Gravity stays that of the undeformed planet, so layers that stretch carry its gradient along, which is no part of a
// boundary's kernel. That cancels between the two thin layers on each side.
TEST(BoundaryKernels, PredictHillsOnEachKindOfDiscontinuity) {
  constexpr double skin = 120;
  Inversion inversion(deep_region, every_switch, default_backend(), layered_planet(skin));
  inversion.move_to_depth(0);
  inversion.shorten_step(0.7);
  const Sensitivity kernels = inversion.sensitivity({.boundaries = true, .device_budget = generous});
  for (const double radius : {step_radius, cmb_radius, icb_radius}) {
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, radius, 25, skin), 1, 0.01) << radius;
  }
}

TEST(BoundaryKernels, PredictThemBetweenLayersOfTheUsualSize) {
  Physics physics = every_switch;
  physics.gravity = false;
  Inversion inversion(deep_region, physics, default_backend(), layered_planet());
  inversion.move_to_depth(0);
  const Sensitivity kernels = inversion.sensitivity({.boundaries = true, .device_budget = generous});
  for (const double radius : {cmb_radius, icb_radius}) {
    EXPECT_NEAR(inversion.prediction_over_truth(kernels, radius, 30), 1, 0.01) << radius;
  }
}

std::vector<double> all_values(const Sensitivity& kernels, float PointSensitivity::* member) {
  std::vector<double> values;
  for (const PointSensitivity& point : kernels.points) values.push_back(point.*member);
  return values;
}

void expect_same(const Sensitivity& actual, const Sensitivity& expected, double tolerance) {
  for (const auto member : {&PointSensitivity::density, &PointSensitivity::c, &PointSensitivity::l,
                            &PointSensitivity::loss, &PointSensitivity::hessian}) {
    EXPECT_LE(misfit(all_values(actual, member), all_values(expected, member)), tolerance);
  }
  const auto heights = [](const Sensitivity& kernels) {
    std::vector<double> values;
    for (const auto& [element, face] : kernels.boundaries) values.append_range(face);
    return values;
  };
  EXPECT_LE(misfit(heights(actual), heights(expected)), tolerance);
}

TEST(KernelsOfARegion, HaveTheSameBitsWhateverTheBudget) {
  const Inversion inversion(small_region);
  const Sensitivity expected = inversion.sensitivity({.hessian = true, .boundaries = true, .device_budget = generous});
  // A few frames with every checkpoint, with one or two, and with none.
  for (const std::size_t host : {generous, std::size_t{3'000'000}, std::size_t{0}}) {
    expect_same(
        inversion.sensitivity({.hessian = true, .boundaries = true, .device_budget = 800'000, .host_budget = host}),
        expected, 0);
  }
}

TEST(KernelsOfARegion, AreTheSameOnEveryBackEnd) {
  const KernelChoice choice{.hessian = true, .boundaries = true, .device_budget = 2'000'000, .host_budget = generous};
  const Sensitivity expected = Inversion(small_region).sensitivity(choice);
  for (const std::unique_ptr<Backend>& backend : available_backends()) {
    SCOPED_TRACE(backend->info().name);
    // Point by point, round-off is large here: the block drifts as a whole, and a period is 400 steps long.
    expect_same(Inversion(small_region, every_switch, *backend).sensitivity(choice), expected, 0.01);
    EXPECT_EQ(backend->bytes_in_use(), 0);
  }
}

}  // namespace
}  // namespace lehmann
