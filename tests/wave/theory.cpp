#include "wave/theory.hpp"

#include <array>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

/// The first zero above `x`, which has to lie over 2% from the next.
double first_root(double x, const std::function<double(double)>& function) {
  const bool negative = function(x) < 0;
  for (double step = 0.02 * x; step > 1e-12 * x;) {
    if ((function(x + step) < 0) == negative) {
      x += step;
    } else {
      step /= 2;
    }
  }
  return x;
}

/// The displacement  u Y r_hat + v grad_1(Y),  and likewise the traction on a sphere.
struct RadialState {
  double u = 0, v = 0, normal = 0, shear = 0;

  [[nodiscard]] RadialState plus(double factor, const RadialState& b) const {
    return {u + factor * b.u, v + factor * b.v, normal + factor * b.normal, shear + factor * b.shear};
  }
};

struct RadialEquations {
  const RadialModel& model;
  SpheroidalProblem problem;
  double omega;

  [[nodiscard]] RadialState slope(const Shell& shell, double r, RadialState y) const {
    const Material m = shell.at(r);
    const double rho = m.density, mu = rho * m.vsv * m.vsv, c = rho * m.vpv * m.vpv, lambda = c - 2 * mu;
    const double gamma = mu * (3 * lambda + 2 * mu) / c, k2 = problem.l * (problem.l + 1),
                 inertia = rho * omega * omega;
    const double weight = problem.gravity ? rho * model.gravity(r) / r : 0;
    const double attraction = problem.gravity ? 4 * pi * gravitational_constant * rho * rho : 0;
    const double coupling = weight - 2 * gamma / (r * r);
    if (mu == 0) y.v = (weight * y.u - y.normal / r) / inertia;
    RadialState rate{.u = (lambda * (k2 * y.v - 2 * y.u) / r + y.normal) / c,
                     .normal = (attraction - inertia - 4 * weight + 4 * gamma / (r * r)) * y.u + k2 * coupling * y.v +
                               (k2 * y.shear - 4 * mu / c * y.normal) / r};
    if (mu == 0) return rate;
    rate.v = (y.v - y.u) / r + y.shear / mu;
    rate.shear = coupling * y.u + ((k2 * (gamma + mu) - 2 * mu) / (r * r) - inertia) * y.v -
                 (lambda / c * y.normal + 3 * y.shear) / r;
    return rate;
  }

  /// By the classical Runge-Kutta rule, in steps that grow with the radius.
  [[nodiscard]] RadialState across(const Shell& shell, RadialState y) const {
    for (double r = std::max(shell.bottom, model.radius() / 500); r < shell.top - 1e-9;) {
      const double h = std::min(0.02 * r, shell.top - r);
      const RadialState a = slope(shell, r, y), b = slope(shell, r + h / 2, y.plus(h / 2, a));
      const RadialState c = slope(shell, r + h / 2, y.plus(h / 2, b)), d = slope(shell, r + h, y.plus(h, c));
      y = y.plus(h / 6, a.plus(2, b).plus(2, c).plus(1, d));
      r += h;
    }
    return y;
  }

  /// Zero at an eigenfrequency. Two solutions start from a tiny cavity at the centre. A fluid takes the one sum of
  /// them that has no shear traction, and the solid above it may slip as well.
  [[nodiscard]] double surface_determinant() const {
    RadialState first{.u = 1}, second{.v = 1};
    for (const Shell& shell : model.shells()) {
      if (!shell.is_fluid()) {
        second = across(shell, second);
      } else if (second.shear != 0) {
        first = RadialState{}.plus(second.shear, first).plus(-first.shear, second);
        second = {.v = 1};
      }
      first = across(shell, first);
    }
    const double load = omega * omega * sea_water_density * problem.water;
    return (first.normal - load * first.u) * second.shear - (second.normal - load * second.u) * first.shear;
  }
};

}  // namespace

double toroidal_wavenumber(int l) {
  return first_root(l, [l](double x) { return (l - 1) * std::sph_bessel(l, x) - x * std::sph_bessel(l + 1, x); });
}

double spheroidal_frequency(const RadialModel& model, const SpheroidalProblem& problem, double lowest) {
  return first_root(lowest, [&](double omega) { return RadialEquations{model, problem, omega}.surface_determinant(); });
}

Vec3 whole_space_force(const Material& medium, Vec3 force, const std::function<double(double)>& history, Vec3 offset,
                       double time) {
  const double r = norm(offset), vp = medium.vpv, vs = medium.vsv;
  const Vec3 along = dot(force, offset) / (r * r) * offset;
  const double near = integrate(r / vp, r / vs, [&](double lag) { return lag * history(time - lag); });
  const Vec3 sum = near / (r * r) * (3 * along - force) + history(time - r / vp) / (vp * vp) * along +
                   history(time - r / vs) / (vs * vs) * (force - along);
  return newton / (4 * pi * medium.density * r * metre) * sum;
}

Vec3 whole_space_moment(const Material& medium, const Mat3& moment, const std::function<double(double)>& history,
                        Vec3 offset, double time) {
  const double arm = 1e-4 * norm(offset);
  Vec3 sum;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-1, 1}) {
      sum += whole_space_force(medium, side * metre / arm * moment[axis], history,
                               offset - side * arm / 2 * identity_matrix[axis], time);
    }
  }
  return sum;
}

double integrate(double from, double to, const std::function<double(double)>& function) {
  constexpr int pieces = 100;
  double sum = function(from) + function(to);
  for (int i = 1; i < pieces; ++i) sum += (i % 2 == 1 ? 4 : 2) * function(std::lerp(from, to, 1.0 * i / pieces));
  return sum * (to - from) / (3 * pieces);
}

}  // namespace lehmann
