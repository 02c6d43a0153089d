/// Free oscillations. A frequency can be read to a part in a million, so they weigh every term of the equations.
#include <gtest/gtest.h>

#include <cmath>

#include "wave/experiment.hpp"
#include "wave/theory.hpp"

namespace lehmann {
namespace {

using Complex = std::complex<double>;

/// Some fifteen periods of one pattern's amplitude.
class Ringing {
 public:
  /// The planet is let go from the real part of the pattern. `omega` has to be within 5% of the answer.
  Ringing(Experiment& experiment, double omega, const VectorField& real, const VectorField& imaginary = {})
      : step_(experiment.time_step),
        stride_(std::max(1, static_cast<int>(2 * pi / omega / step_ / 16))),
        period_(2 * pi / omega / (stride_ * step_)) {
    experiment.release(real);
    history_ = experiment.follow(static_cast<int>(14 * period_) + 2, stride_, real, imaginary);
  }

  /// The omega of the part that goes as exp(i omega t), where `sign` is that of its real part. It is the ratio of two
  /// windowed transforms, less the known shift of the leapfrog scheme.
  [[nodiscard]] Complex frequency(int sign = 1) const {
    const int length = static_cast<int>(9 * period_), lag = static_cast<int>(5 * period_);
    const double turn = sign * 2 * pi / period_;
    const auto transform = [&](int first) {
      Complex sum;
      for (int n = 0; n < length; ++n) {
        sum += history_[first + n] * std::polar(std::pow(std::sin(pi * n / length), 6), -turn * (first + n));
      }
      return sum;
    };
    const Complex each_step =
        (turn + Complex(0, -1) * std::log(transform(lag) / transform(0)) / (1.0 * lag)) / (1.0 * stride_);
    return 2 / step_ * std::sin(each_step / 2.0);
  }

 private:
  double step_;
  int stride_;
  double period_;  ///< In samples.
  std::vector<Complex> history_;
};

/// The real part of  phase j_l(k r) r^-l x × grad (x + i y)^l:  the fundamental toroidal mode with m = l.
VectorField toroidal_mode(int l, Complex phase = 1) {
  return [=, k = toroidal_wavenumber(l) / toy_radius](Vec3 x) {
    const double r = std::max(norm(x), 1.0);
    const Complex slope = phase * std::pow(Complex(x.x, x.y) / r, l - 1);
    return std::sph_bessel(l, k * r) / r * cross(x, {slope.real(), -slope.imag(), 0});
  };
}

double toroidal_frequency(int l) { return toroidal_wavenumber(l) * toy_rock.vsv / toy_radius; }

/// The football mode's pattern, grad(x z), about an axis that no symmetry of the mesh shares.
Vec3 football(Vec3 x) {
  const Vec3 a = direction_at(0.4, 0.3), b = normalized(cross(a, {1, 2, 3}));
  return (dot(x, a) * b + dot(x, b) * a) / toy_radius;
}

constexpr int coarse_nex = 6;

/// What the mesh's shape allows of a long mode's frequency. A quadratic arc that spans an angle a misses the radius by
/// a⁴ / 960 on average; a surface has two directions, and a frequency goes with at most the square of a radius.
double shape_tolerance(const Experiment& experiment) {
  const Layering& layering = experiment.mesh.lattice.layering();
  return std::pow(layering.angles[0] * layering.column[0] / layering.cells[0], 4) / 240;
}

TEST(Theory, RadialEquationsGiveLambsFrequencies) {
  // Lamb (1882) for a Poisson solid, as omega R / vs.
  const RadialModel sphere = homogeneous_sphere(isotropic(3, std::sqrt(3.0), 1));
  EXPECT_NEAR(spheroidal_frequency(sphere, {.l = 2}, 1 / toy_radius) * toy_radius, 2.640, 5e-4);
  EXPECT_NEAR(toroidal_wavenumber(2), 2.501, 5e-4);
}

TEST(ToroidalMode, ConvergesAtHighOrder) {
  // Polynomials of degree 4 give eigenvalues to order 8, and the quadratic sphere to order 4. With one wavelength to
  // two elements the first error leads, so the order lies between the two.
  constexpr int l = 9;
  const double omega = toroidal_frequency(l);
  std::vector<double> errors, widths;
  for (const int nex : {6, 13}) {
    Experiment sphere(EarthModel(homogeneous_sphere()), globe(nex), {.shortest_period = 2 * pi / omega});
    errors.push_back(std::abs(Ringing(sphere, omega, toroidal_mode(l)).frequency().real() / omega - 1));
    widths.push_back(1.0 / sphere.mesh.lattice.layering().cells[0]);
  }
  EXPECT_GT(std::log(errors[0] / errors[1]) / std::log(widths[0] / widths[1]), 4);
  EXPECT_LT(errors[1], 1e-5);
}

TEST(ToroidalMode, IsSplitByRotation) {
  // A pattern exp(i (m longitude + omega t)) has  omega = ±omega_0 + m Omega / (l (l + 1))  to first order: it drifts
  // westward (Backus & Gilbert 1961, Proc. Natl. Acad. Sci. 47, 362-371). The second order cancels in the sum.
  constexpr int l = 3;
  const double omega = toroidal_frequency(l), rate = omega / 100;
  // A nominal ocean puts the surface on the rim, which has a Coriolis force of its own.
  Experiment sphere(EarthModel(homogeneous_sphere()), globe(coarse_nex),
                    {.shortest_period = 2 * pi / omega, .rotation_rate = rate, .oceans = true});
  const Ringing ringing(sphere, omega, toroidal_mode(l), toroidal_mode(l, {0, 1}));
  const double drift = (ringing.frequency(1) + ringing.frequency(-1)).real() / 2, expected = rate / (l + 1);
  EXPECT_NEAR(drift, expected, 2e-3 * expected);
}

/// The model's Q, and the reference model's. That selects the points that have memory: 3 x 3 x 3, 5 x 5 x 3 or all.
class ToroidalModeWithQ : public testing::TestWithParam<std::pair<double, double>> {};

TEST_P(ToroidalModeWithQ, DecaysAndSlowsAsQImplies) {
  constexpr int l = 4;
  const double q = GetParam().first, elastic = toroidal_frequency(l), shortest_period = 2 * pi / elastic / 4;
  // At the band's centre  mu(f) = mu(1 Hz) [1 + 2 ln(f) / (pi Q)]  (Liu, Anderson & Kanamori 1976, Geophys. J. R. Astr.
  // Soc. 47, 41-58). From there the speed goes as  f^(1 / (pi Q))  (Kjartansson 1979, J. Geophys. Res. 84, 4737-4748).
  const double centre = 1 / (shortest_period * std::pow(10, 1.75 / 2));
  const double at_centre = elastic * std::sqrt(1 + 2 / (pi * q) * std::log(centre));
  const double omega = at_centre * std::pow(at_centre / (2 * pi * centre), 1 / (pi * q - 1));

  // The thin shells have a lower radial degree.
  const Material rock = isotropic(toy_rock.density, toy_rock.vpv, toy_rock.vsv, GetParam().second);
  const RadialModel model("shelled sphere", {uniform_shell(0, 4900, rock), uniform_shell(4900, 5700, rock),
                                             uniform_shell(5700, toy_radius, rock)});
  const Overlay own_q{.range = {0, toy_radius}, .apply = [q](const MapPoint&, double, Material& m) { m.q_mu = q; }};
  Experiment sphere(EarthModel(model, {{own_q}}), globe(coarse_nex),
                    {.shortest_period = shortest_period, .attenuation = Attenuation::full});
  const MemoryPattern pattern = GetParam().second < 25    ? ALL_POINTS
                                : GetParam().second < 100 ? INNER_LEVELS
                                                          : INNER_POINTS;
  for (const ElementKind& kind : layer_kinds(sphere.problem, {})) EXPECT_EQ(kind.pattern, pattern);
  const Complex found = Ringing(sphere, omega, toroidal_mode(l)).frequency();
  // Three solids hold Q to 3%, and the speed to 2% of 1 / Q. The real frequency of a damped mode differs from that
  // of a travelling wave by 1 / (4 Q²).
  EXPECT_NEAR(found.real() / (2 * found.imag()), q, 0.03 * q);
  EXPECT_NEAR(found.real() / omega, 1, shape_tolerance(sphere) + 0.02 / q + 1 / (4 * q * q));
}

INSTANTIATE_TEST_SUITE_P(EachKindOfMemory, ToroidalModeWithQ,
                         testing::Values(std::pair(300, 300), std::pair(110, 110), std::pair(40, 40), std::pair(20, 20),
                                         std::pair(20, 300)));

TEST(ToroidalMode, IsUndampedWithDispersionOnly) {
  constexpr int l = 4;
  constexpr double q = 50;
  const double elastic = toroidal_frequency(l), shortest_period = 2 * pi / elastic / 5;
  Experiment sphere(EarthModel(homogeneous_sphere(isotropic(toy_rock.density, toy_rock.vpv, toy_rock.vsv, q))),
                    globe(coarse_nex),
                    {.shortest_period = shortest_period, .attenuation = Attenuation::dispersion_only});
  // The unrelaxed modulus is that of a frequency far above the band.
  const double omega = elastic * std::sqrt(AbsorptionBand(shortest_period).modulus_at(1 / q, 1e6).real());
  const Complex found = Ringing(sphere, omega, toroidal_mode(l)).frequency();
  EXPECT_NEAR(found.real() / omega, 1, shape_tolerance(sphere));
  EXPECT_NEAR(found.imag() / omega, 0, 1e-6);
}

/// Rings the fundamental spheroidal mode. The search for it starts above the waves that a fluid's buoyancy carries.
void expect_true_frequency(const RadialModel& model, const SpheroidalProblem& mode, const VectorField& pattern,
                           int nex = coarse_nex) {
  const double omega = spheroidal_frequency(model, mode, mode.l == 1 ? 3e-4 : 1.3e-3);
  Experiment planet(EarthModel(model, {}, {.uniform_water = mode.water}), globe(nex),
                    {.shortest_period = 2 * pi / omega, .gravity = mode.gravity, .oceans = mode.water > 0});
  EXPECT_NEAR(Ringing(planet, omega, pattern).frequency().real() / omega, 1, shape_tolerance(planet));
}

TEST(FootballMode, OfASphereFeelsGravity) { expect_true_frequency(homogeneous_sphere(), {.gravity = true}, football); }

TEST(FootballMode, FeelsTheOceansLoad) { expect_true_frequency(homogeneous_sphere(), {.water = 400}, football); }

TEST(FootballMode, FeelsAFluidCore) { expect_true_frequency(toy_earth(), {}, football); }

TEST(FootballMode, FeelsTheWeightOfAFluidCore) { expect_true_frequency(toy_earth(), {.gravity = true}, football); }

/// Like Mars, if it has a molten layer under its mantle.
RadialModel planet_with_two_fluids() {
  return {"two fluids",
          {uniform_shell(0, 2400, isotropic(10, 8, 0)), uniform_shell(2400, toy_core_radius, isotropic(5, 7, 0)),
           uniform_shell(toy_core_radius, toy_radius, toy_rock)}};
}

TEST(FootballMode, FeelsAFluidCentreAndAJumpInIt) { expect_true_frequency(planet_with_two_fluids(), {}, football); }

TEST(LongFootballMode, FeelsTheWeightOfAFluidCoreOnAFinerMesh) {
  expect_true_frequency(toy_earth(), {.gravity = true}, football, 13);
}

TEST(SlichterMode, SwingsTheInnerCoreByItsBuoyancy) {
  const auto shifted_inner_core = [](Vec3 x) { return norm(x) < 1.1 * toy_inner_core_radius ? Vec3{1, 2, 2} : Vec3{}; };
  expect_true_frequency(toy_earth(), {.l = 1, .gravity = true}, shifted_inner_core);
}

}  // namespace
}  // namespace lehmann
