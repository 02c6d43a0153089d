#include "wave/experiment.hpp"

#include <cmath>
#include <limits>

#include "earth/topography.hpp"
#include "gpu/devices.hpp"
#include "mesher/quadrature.hpp"

namespace lehmann {

RadialModel homogeneous_sphere(Material material) { return {"sphere", {uniform_shell(0, toy_radius, material)}}; }

RadialModel toy_earth() {
  constexpr double inner_density = 13, central_density = 10.5, decline = 1.5e-7;
  // With a density of  central - decline r²,  Adams and Williamson's  d(density)/dr = -density g / c²  gives c.
  const auto fluid = [](double r) {
    const auto mass_within = [](double x) {
      return central_density * std::pow(x, 3) / 3 - decline * std::pow(x, 5) / 5;
    };
    const double mass =
        inner_density * std::pow(toy_inner_core_radius, 3) / 3 + mass_within(r) - mass_within(toy_inner_core_radius);
    const double density = central_density - decline * r * r,
                 gravity = 4 * pi * gravitational_constant * mass / (r * r);
    return isotropic(density, std::sqrt(density * gravity / (2 * decline * r)), 0);
  };
  return {"toy Earth",
          {uniform_shell(0, toy_inner_core_radius, isotropic(inner_density, 9, 4.5, 80)),
           {toy_inner_core_radius, toy_core_radius, fluid},
           uniform_shell(toy_core_radius, toy_radius, isotropic(4, 10, 5.5, 80))}};
}

EarthModel rough_toy_earth() {
  static const auto maps = [] {
    HeightGrid grid = etopo20();
    for (float& height : grid.heights) height *= 8;
    return std::pair(std::make_shared<const Topography>(grid), std::make_shared<const Topography>(water_above(grid)));
  }();
  const RadialModel model = toy_earth();
  return EarthModel(model, {},
                    {.topography = maps.first, .water = maps.second, .ellipticity = Ellipticity(model, 2e-4)});
}

MeshSpec block(double side, double depth, int nex) {
  return {.chunks = 1,
          .width_xi = side / toy_radius,
          .width_eta = side / toy_radius,
          .nex_xi = nex,
          .nex_eta = nex,
          .cutoff_depth = depth};
}

std::vector<std::unique_ptr<Backend>> available_backends() {
  std::vector<std::unique_ptr<Backend>> backends;
  for (const int lanes : {4, 8, 16}) backends.push_back(open_cpu(lanes));
  for (const char* kind : {"opencl", "cuda"}) {
    for (const DeviceInfo& device : find_devices(kind)) backends.push_back(open_device(device));
  }
  return backends;
}

Backend& default_backend() {
  static const std::unique_ptr<Backend> cpu = open_cpu();
  return *cpu;
}

Experiment::Experiment(EarthModel planet, const MeshSpec& spec, const Physics& chosen, Backend& device)
    : earth(std::move(planet)),
      physics(chosen),
      mesh(spec, earth, rim_for(physics)),
      model(sample_model(mesh, earth)),
      problem{earth, mesh, model, physics},
      positions(point_positions(mesh, model)),
      backend(device),
      field(backend, problem, {}),
      time_step(choose_time_step(field, problem)) {}

std::vector<Seismogram> Experiment::record(const std::vector<Source>& sources, const std::vector<Receiver>& receivers,
                                           const TimeGrid& grid, bool strain) {
  Simulation simulation(backend, field, problem, {}, time_step, sources, {receivers, grid, strain});
  simulation.advance(simulation.steps());
  simulation.check_stability();
  if (simulation.receivers().own.size() < receivers.size()) throw std::logic_error("a receiver is outside the mesh");
  std::vector<Seismogram> seismograms(receivers.size());
  for (std::size_t r = 0; r < receivers.size(); ++r) seismograms[r] = simulation.seismogram(r);
  return seismograms;
}

void Experiment::release(const VectorField& displacement, const ScalarField& potential) {
  field.restart(time_step);
  std::vector<Float4> values = snapshot();
  for (int p = 0; p < mesh.runs.end; ++p) {
    Vec3 u;
    if (is_solid(p) && displacement) u = displacement(positions[p]);
    if (!is_solid(p) && potential) u.x = potential(positions[p]);
    values[p] = {static_cast<float>(u.x), static_cast<float>(u.y), static_cast<float>(u.z), values[p].w};
  }
  field.displacement().upload(values);
}

std::vector<Float4> Experiment::snapshot() {
  std::vector<Float4> values(mesh.runs.end);
  field.displacement().download(values);
  return values;
}

std::vector<std::complex<double>> Experiment::follow(int count, int stride, const VectorField& real,
                                                     const VectorField& imaginary) {
  std::vector<std::array<Vec3, 2>> weights(mesh.runs.end);
  std::vector<Float4> values = snapshot();
  for (int p = 0; p < mesh.runs.end; ++p) {
    if (!is_solid(p)) continue;
    weights[p] = {real(positions[p]) / values[p].w, imaginary ? imaginary(positions[p]) / values[p].w : Vec3{}};
  }
  std::vector<std::complex<double>> history(count);
  for (std::complex<double>& sum : history) {
    field.displacement().download(values);
    for (std::size_t p = 0; p < values.size(); ++p) {
      sum += std::complex(dot(weights[p][0], vector_of(values[p])), dot(weights[p][1], vector_of(values[p])));
    }
    for (int step = 0; step < stride; ++step) field.advance();
  }
  return history;
}

TimeFunction gaussian_pulse(double width, double centre) {
  return {[=](double t) { return std::exp(-std::pow((t - centre) / width, 2)); }, centre - 4 * width,
          centre + 4 * width, width / 4};
}

TimeFunction smooth_step(double width, double centre) {
  TimeFunction step = gaussian_pulse(width, centre);
  step.value = [=](double t) { return std::erfc((centre - t) / width) / 2; };
  return step;
}

std::vector<double> joined(std::span<const Seismogram> seismograms) {
  std::vector<double> samples;
  for (const Seismogram& seismogram : seismograms) {
    for (const auto& trace : seismogram.displacement) samples.append_range(trace);
  }
  return samples;
}

double misfit(std::span<const double> actual, std::span<const double> expected) {
  double difference = 0, size = 0;
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  for (std::size_t n = 0; n < expected.size(); ++n) {
    difference += std::pow(actual[n] - expected[n], 2);
    size += std::pow(expected[n], 2);
  }
  return std::sqrt(difference / size);
}

}  // namespace lehmann
