/// CitcomS's laws of viscosity, as cases of the one in flow/problem.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flow/radial_grid.hpp"
#include "formats/citcoms_input.hpp"

namespace lehmann {
namespace {

/// The depths of the layers' bottoms. The last is not used.
std::vector<double> read_layer_depths(const CitcomsKeys& keys) {
  const int count = keys.integer("num_mat", std::clamp(keys.length("visc0"), 1, 40), 1, 40);
  std::vector<double> depths(count);
  if (keys.has("z_layer")) {
    depths = keys.numbers("z_layer", count, "num_mat", 0, CitcomsKeys::not_negative);
  } else if (count == 4) {
    depths = {keys.number("z_lith", 100 / 6371.0, CitcomsKeys::not_negative),
              keys.number("z_410", 410 / 6371.0, CitcomsKeys::not_negative),
              keys.number("z_lmantle", 660 / 6371.0, CitcomsKeys::not_negative), 0};
  } else if (count > 1) {
    keys.refuse("num_mat", "leaves the layers' depths open", "1, 4, or any number with z_layer");
  }
  if (!std::is_sorted(depths.begin(), depths.end() - 1)) {
    keys.refuse(
        keys.has("z_layer")  ? "z_layer"
        : keys.has("z_410")  ? "z_410"
        : keys.has("z_lith") ? "z_lith"
                             : "z_lmantle",
        fmt::format("gives layers that end at the depths {:.4g}", fmt::join(depths.begin(), depths.end() - 1, ", ")),
        "depths that grow from the top layer down");
  }
  return depths;
}

void read_temperature_law(const CitcomsKeys& keys, double thickness, flow::Rheology& rheology) {
  const int law = keys.choice("rheol", 3, {1, 2, 3, 4, 5, 6, 7, 9, 11}),
            count = static_cast<int>(rheology.layers.size());
  const auto list = [&](const char* key) { return keys.numbers(key, count, "num_mat", 0, {-1e6, 1e6}); };
  const std::vector<double> energies = list("viscE"), offsets = list("viscT");
  const std::vector<double> volumes = law == 4 || law == 6 || law == 7 ? list("viscZ") : std::vector<double>(count);
  const std::vector<double> references = law == 11 ? list("viscTe") : std::vector<double>(count, 1);
  if ((law >= 3 && law <= 6) || law == 11) rheology.coldest = 0, rheology.hottest = 1;
  for (int i = 0; i < count; ++i) {
    flow::ViscosityLayer& layer = rheology.layers[i];
    const double energy = energies[i], offset = offsets[i];
    if (law == 1 || law == 6) {
      layer.constant += energy * offset, layer.slope = -energy, layer.constant_gradient = volumes[i];
    } else if (law == 2 ? offset == 0 : offset < 0 || offset + references[i] <= 0) {
      return keys.refuse("viscT", fmt::format("makes rheol={} divide by zero", law), "numbers above 0");
    } else if (law == 2) {
      layer.slope = -1 / offset;
    } else if (energy != 0 || volumes[i] != 0) {
      layer.activation = energy, layer.activation_gradient = volumes[i], layer.offset = offset;
      if (law != 4) layer.constant -= (energy + volumes[i] * thickness) / (offset + references[i]);
      if (offset == 0 && !keys.flag("VMAX"))
        return keys.refuse("viscT", "makes the viscosity infinite where T is 0", "numbers above 0, or VMAX=on");
    }
  }
}

// What CitcomS calls the strain rate is sqrt(2 e:e), and it sets the yield stress against twice that.
void read_stress_laws(const CitcomsKeys& keys, flow::Rheology& rheology) {
  const int count = static_cast<int>(rheology.layers.size());
  if (keys.flag("SDEPV") && keys.require("sdepv_expt", "SDEPV=on needs each layer's stress exponent")) {
    const std::vector<double> exponents = keys.numbers("sdepv_expt", count, "num_mat", 1, {1, 100});
    for (int i = 0; i < count; ++i) rheology.layers[i].stress_exponent = exponents[i];
  }
  if (!keys.flag("PDEPV")) return;
  const std::vector<double> cohesions = keys.numbers("pdepv_a", count, "num_mat", 1e20, CitcomsKeys::not_negative);
  const std::vector<double> frictions = keys.numbers("pdepv_b", count, "num_mat", 0, CitcomsKeys::not_negative);
  const std::vector<double> strengths = keys.numbers("pdepv_y", count, "num_mat", 1e20, CitcomsKeys::positive);
  for (int i = 0; i < count; ++i) {
    flow::ViscosityLayer& layer = rheology.layers[i];
    layer.cohesion = cohesions[i] / 2, layer.friction = frictions[i] / 2, layer.strength = strengths[i] / 2;
    if (cohesions[i] + frictions[i] == 0)
      keys.refuse("pdepv_a", "leaves a layer without any strength", "pdepv_a or pdepv_b above 0");
  }
  rheology.yields_in_series = keys.flag("pdepv_eff", true);
  rheology.yield_offset = keys.number("pdepv_offset", 0, CitcomsKeys::not_negative);
}

void warn_of_thin_layers(const CitcomsKeys& keys, const flow::Domain& domain, const flow::Rheology& rheology) {
  const flow::RadialGrid radial(domain, rheology);
  for (const double radius : flow::law_changes(rheology)) {
    if (std::abs(radial.find(radius).at) > 0.999) continue;
    keys.diagnostics().warning(keys.place("visc0"),
                               fmt::format("the layer at the depth {:.4g} is too thin for this mesh, and is left out",
                                           domain.radii.back() - radius));
  }
}

}  // namespace

flow::Rheology read_citcoms_rheology(const CitcomsKeys& keys, const flow::Domain& domain) {
  const std::vector<double> depths = read_layer_depths(keys);
  const std::vector<double> factors =
      keys.numbers("visc0", static_cast<int>(depths.size()), "num_mat", 1, {1e-15, 1e15});
  flow::Rheology rheology{.layers = {}};
  for (std::size_t i = 0; i < depths.size(); ++i)
    rheology.layers.push_back({.bottom = domain.radii.back() - depths[i], .constant = std::log(factors[i])});
  if (keys.flag("TDEPV", true)) read_temperature_law(keys, domain.radii.back() - domain.radii.front(), rheology);
  read_stress_laws(keys, rheology);
  if (keys.flag("VMIN") && keys.require("visc_min", "VMIN=on needs that limit"))
    rheology.least = keys.number("visc_min", 0, CitcomsKeys::not_negative);
  if (keys.flag("VMAX") && keys.require("visc_max", "VMAX=on needs that limit"))
    rheology.most = keys.number("visc_max", flow::unlimited, {rheology.least, 1e30, rheology.least == 0});
  rheology.follows_temperature = keys.flag("VISC_UPDATE", true);
  warn_of_thin_layers(keys, domain, rheology);
  return rheology;
}

}  // namespace lehmann
