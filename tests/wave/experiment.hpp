/// Small planets, and everything that it takes to shake one.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

using VectorField = std::function<Vec3(Vec3)>;
using ScalarField = std::function<double(Vec3)>;

/// A fluid if `vs` is 0.
inline Material isotropic(double density, double vp, double vs, double q_mu = 0) {
  return {density, vp, vp, vs, vs, 1, q_mu};
}
inline Shell uniform_shell(double bottom, double top, Material material) {
  return {bottom, top, [material](double) { return material; }};
}

inline constexpr double toy_radius = 6000, toy_core_radius = 3400, toy_inner_core_radius = 1500;
inline const Material toy_rock = isotropic(4, 10, 5.5);

RadialModel homogeneous_sphere(Material material = toy_rock);
/// A uniform mantle and inner core, with Q = 80, around a neutrally stratified fluid. It has no thin crust, so a step
/// is some ten seconds long.
RadialModel toy_earth();
/// The same with mountains and seas some 40 km high and deep, on an ellipsoid flattened by about 2%.
EarthModel rough_toy_earth();

/// The day is three hours long, so that rotation matters within a short record.
constexpr Physics every_switch{.shortest_period = 600,
                               .attenuation = Attenuation::full,
                               .gravity = true,
                               .rotation_rate = 6e-4,
                               .oceans = true,
                               .absorbing = true};

inline MeshSpec globe(int nex) { return {.nex_xi = nex, .nex_eta = nex}; }
/// One chunk around the north pole, about `side` km wide.
MeshSpec block(double side, double depth, int nex);

/// The CPU with each width of vector, and every other device of this machine.
std::vector<std::unique_ptr<Backend>> available_backends();
/// One CPU back end that all tests may share.
Backend& default_backend();

/// A planet, meshed and at rest on a back end.
class Experiment {
 public:
  Experiment(EarthModel planet, const MeshSpec& spec, const Physics& chosen, Backend& device = default_backend());

  /// Runs from rest.
  std::vector<Seismogram> record(const std::vector<Source>& sources, const std::vector<Receiver>& receivers,
                                 const TimeGrid& grid, bool strain = false);
  /// Lets go of the planet from this displacement [km] and potential.
  void release(const VectorField& displacement, const ScalarField& potential = {});
  [[nodiscard]] std::vector<Float4> snapshot();
  /// The integral over the solids of  density displacement . shape,  at each of `count` times, `stride` steps apart.
  /// The shape is `real` + i `imaginary`, and the first time is the present one.
  std::vector<std::complex<double>> follow(int count, int stride, const VectorField& real,
                                           const VectorField& imaginary = {});

  [[nodiscard]] bool is_solid(int point) const {
    return point < mesh.runs.solid_rim_end || (point >= mesh.runs.rim_end && point < mesh.runs.solid_end);
  }

  const EarthModel earth;
  const Physics physics;
  const Mesh mesh;
  const MeshModel model;
  const Discretization problem;
  const std::vector<Vec3> positions;  ///< Of every point.
  Backend& backend;
  Wavefield field;
  double time_step;
};

inline Vec3 vector_of(Float4 value) { return {value.x, value.y, value.z}; }

/// exp(-((t - centre) / width)²), whose spectrum is down to 1e-3 at a period of 1.2 `width`.
TimeFunction gaussian_pulse(double width, double centre = 0);
/// Its integral, scaled to end at 1.
TimeFunction smooth_step(double width, double centre = 0);

/// At a latitude and longitude in degrees.
inline Site site_at(double latitude, double longitude, double depth) {
  return {direction_at(latitude * degree, longitude * degree), depth};
}
/// A moment tensor [N m] with no symmetry to hide a wrong component behind.
inline constexpr Mat3 oblique_moment{{{1e20, 4e19, -7e19}, {4e19, -6e19, 3e19}, {-7e19, 3e19, 2e19}}};

/// All displacements, one trace after another.
std::vector<double> joined(std::span<const Seismogram> seismograms);
/// |actual - expected| / |expected| in the L2 norm; not a number if `expected` is nil.
double misfit(std::span<const double> actual, std::span<const double> expected);

}  // namespace lehmann
