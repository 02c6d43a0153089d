/// CitcomS's temperatures at the start, and ours from an Earth model.
#include <fmt/format.h>

#include <cmath>

#include "base/harmonics.hpp"
#include "flow/radial_grid.hpp"
#include "flow/surface_grid.hpp"
#include "flow/tomography.hpp"
#include "formats/citcoms_input.hpp"
#include "formats/model_names.hpp"

namespace lehmann {
namespace {

/// The values of tic_method.
enum StartMethod {
  linear = 0,
  lid = 1,
  blob = 2,
  conductive = 3,
  cold_top = 10,
  hot_bottom = 11,
  both_layers = 12,
  sheet = 90
};

struct Perturbation {
  int degree, order;
  double amplitude;
  int node;  ///< In radius, from 0.
};

std::vector<Perturbation> read_perturbations(const CitcomsKeys& keys, int method, const flow::Domain& domain) {
  const int nodes = static_cast<int>(domain.radii.size());
  const int count = method == lid || method == blob ? 0 : keys.integer("num_perturbations", 0, 0, 255);
  if (count == 0)
    return method == sheet ? std::vector<Perturbation>{{2, 2, 1, (nodes - 1) / 2}} : std::vector<Perturbation>{};
  const auto list = [&](const char* key, bool is_used, CitcomsKeys::Range range) {
    if (!is_used) return std::vector<double>(count, 1);
    keys.require(key, "each perturbation needs one");
    return keys.numbers(key, count, "num_perturbations", std::max(range.least, 0.0), range);
  };
  const std::vector<double> degrees = list("perturbl", true, {0, 1000}), orders = list("perturbm", true, {0, 1000});
  const std::vector<double> amplitudes = list("perturbmag", method != sheet, {-1e6, 1e6});
  const std::vector<double> layers = list("perturblayer", method == linear, {1, static_cast<double>(nodes)});
  std::vector<Perturbation> perturbations;
  for (int i = 0; i < (method == sheet ? 1 : count); ++i) {
    if (domain.is_global() && orders[i] > degrees[i])
      keys.refuse("perturbm", "is above perturbl", "an order from 0 to its degree");
    perturbations.push_back({static_cast<int>(degrees[i]), static_cast<int>(orders[i]), amplitudes[i],
                             method == sheet ? (nodes - 1) / 2 : static_cast<int>(layers[i]) - 1});
  }
  return perturbations;
}

double lateral_pattern(const Perturbation& wave, const flow::Domain& domain, Vec3 direction, bool with_sine) {
  if (domain.is_global()) {
    const double phase = wave.order * longitude_of(direction);
    return normalized_legendre(wave.degree, latitude_of(direction))[legendre_index(wave.degree, wave.order)] *
           (wave.order == 0 ? 1 : std::sqrt(2.0)) * (std::cos(phase) + (with_sine ? std::sin(phase) : 0));
  }
  const std::array<double, 2> place = flow::angles_in_region(direction, domain.angles[1].front());
  const auto across = [&](int d) {
    return pi * (place[d] - domain.angles[d].front()) / (domain.angles[d].back() - domain.angles[d].front());
  };
  return std::cos(wave.degree * across(0)) * std::cos(wave.order * across(1));
}

/// One of CitcomS's layers of nodes stands for a hat function, which goes in with the same integrals.
void add_perturbation(const Perturbation& wave, int method, const flow::Domain& domain, Vec3 direction,
                      const flow::RadialGrid& radial, std::span<double> line) {
  const std::vector<double>& radii = domain.radii;
  const double size = wave.amplitude * lateral_pattern(wave, domain, direction, method != linear && method != sheet);
  if (method == sheet) {
    radial.add_sheet(radii[wave.node], size, line);
  } else if (method != linear) {
    for (int row = 0; row < radial.rows(); ++row)
      line[row] += size * std::sin(pi * (radial.radii()[row] - radii.front()) / (radii.back() - radii.front()));
  } else if (wave.node > 0 && wave.node + 1 < static_cast<int>(radii.size())) {
    const double low = radii[wave.node - 1], peak = radii[wave.node], high = radii[wave.node + 1];
    radial.add_profile([&](double r) { return size * std::min((r - low) / (peak - low), (high - r) / (high - peak)); },
                       {low, peak, high}, line);
  }
}

std::function<double(double)> read_profile(const CitcomsKeys& keys, int method, const flow::Scales& scales,
                                           const flow::Problem& problem) {
  const double inner = problem.domain.radii.front(), outer = problem.domain.radii.back();
  const double bottom = problem.bottom.heat, top = problem.top.heat;
  if (method == sheet) return [](double /*r*/) { return 0.0; };
  if (method == linear || method == conductive) {
    return [=](double r) {
      return std::lerp(bottom, top, (r - inner) / (outer - inner) * (method == linear ? 1 : outer / r));
    };
  }
  const double interior = method == lid ? 1 : keys.number("mantle_temp", 1, {-1e6, 1e6});
  const double width = 2 * std::sqrt(keys.number("half_space_age", 40, CitcomsKeys::positive) / unit_of_time(scales));
  const double top_step = method == hot_bottom ? 0 : top - interior,
               bottom_step = method >= hot_bottom ? bottom - interior : 0;
  return [=](double r) {
    return interior + top_step * std::erfc((outer - r) / width) + bottom_step * std::erfc((r - inner) / width);
  };
}

struct Blob {
  Vec3 centre;
  double radius = 0, excess = 0;
};

Blob read_blob(const CitcomsKeys& keys, const flow::Domain& domain) {
  const auto middle = [](const std::vector<double>& list) {
    return list.empty() ? 0 : (list.front() + list.back()) / 2;
  };
  std::vector<double> place{middle(domain.angles[0]), middle(domain.angles[1]), middle(domain.radii)};
  if (keys.has("blob_center")) place = keys.numbers("blob_center", 3, "", 1, {-100, 100});
  return {place[2] * direction_at(pi / 2 - place[0], place[1]), keys.number("blob_radius", 0.063, {0, 1}),
          keys.number("blob_dT", 0.18, {-1e6, 1e6})};
}

void read_earth_temperature(const CitcomsKeys& keys, const flow::Scales& scales, flow::Problem& problem) {
  if (problem.rayleigh == 0) return keys.refuse("rayleigh", "leaves earth_model without buoyancy", "any other number");
  std::optional<NamedModel> model = load_model({.name = keys.text("earth_model"),
                                                .place = keys.place("earth_model"),
                                                .run_directory = keys.text("earth_directory", "."),
                                                .model_file = keys.text("earth_model_file"),
                                                .model_file_place = keys.place("earth_model_file")},
                                               keys.diagnostics());
  if (!model) return;
  if (model->gll) {
    return keys.refuse("earth_model", "exists only on the mesh of a wave run",
                       "a model by name, or a netCDF one as earth_model_file");
  }
  flow::DensitySource source{.top_depth = keys.number("earth_top_depth", 0, {0, model->earth.reference().radius()})};
  if (keys.has("density_per_vs")) source.density_per_speed = keys.number("density_per_vs", 1, CitcomsKeys::positive);
  source.earth = std::make_shared<const EarthModel>(std::move(model->earth));
  problem.temperature =
      flow::temperature_of_model(source, scales, problem.rayleigh, keys.number("mantle_temp", 0.5, {-1e6, 1e6}));
  problem.starts_at_boundaries = false;
}

}  // namespace

void read_citcoms_temperature(const CitcomsKeys& keys, const flow::Scales& scales, flow::Problem& problem) {
  if (keys.has("earth_model_file"))
    keys.require("earth_model", "the name that goes with earth_model_file, as MODEL in a Par_file");
  if (keys.has("earth_model")) return read_earth_temperature(keys, scales, problem);
  const int method =
      keys.choice("tic_method", linear, {linear, lid, blob, conductive, cold_top, hot_bottom, both_layers, sheet});
  problem.temperature = [method, domain = problem.domain, profile = read_profile(keys, method, scales, problem),
                         waves = read_perturbations(keys, method, problem.domain),
                         ball = method == blob ? read_blob(keys, problem.domain) : Blob{}](
                            Vec3 direction, const flow::RadialGrid& radial, std::span<double> line) {
    for (int row = 0; row < radial.rows(); ++row) {
      const double r = radial.radii()[row], distance = norm(r * direction - ball.centre);
      line[row] = profile(r) + (distance < ball.radius ? ball.excess * std::exp(-distance / ball.radius) : 0);
    }
    for (const Perturbation& wave : waves) add_perturbation(wave, method, domain, direction, radial, line);
  };
}

}  // namespace lehmann
