#include "flow/viscosity.hpp"

#include <algorithm>
#include <ranges>

namespace lehmann::flow {
namespace {

/// The kernels' stand-in for no limit.
float finite(double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)); }

std::vector<float> tables_of_law(const RadialGrid& radial, const Rheology& rheology) {
  const int layers = radial.layers();
  std::vector<float> tables(static_cast<std::size_t>(law_tables) * 3 * layers);
  for (int k = 0; k < layers; ++k) {
    const double middle = radial.radii()[radial.row(k, 1)];
    const ViscosityLayer& law =
        *std::ranges::find_if(rheology.layers | std::views::take(rheology.layers.size() - 1),
                              [&](const ViscosityLayer& layer) { return layer.bottom < middle; });
    for (int level = 0; level < 3; ++level) {
      const auto put = [&](int table, double value) { tables[(3 * table + level) * layers + k] = finite(value); };
      const double depth = 1 - radial.radii()[radial.row(k, level)];
      put(law_constant, law.constant + law.constant_gradient * depth);
      put(law_slope, law.slope);
      put(law_activation, law.activation + law.activation_gradient * depth);
      put(law_offset, law.offset);
      put(law_power, 1 / law.stress_exponent);
      // A yield stress that starts from zero at the surface would leave the top points without any viscosity.
      const double loaded = std::max(depth, (1 - middle) / 4);
      put(law_yield, std::min(law.cohesion + law.friction * (law.cohesion > 0 ? depth : loaded), law.strength));
    }
  }
  return tables;
}

}  // namespace

Viscosity::Viscosity(const ShellMesh& mesh, const Rheology& rheology)
    : mesh_(mesh),
      law_(mesh.device(), tables_of_law(mesh.radial(), rheology), "viscosity"),
      values_(mesh.device(), mesh.point_count(), "viscosity"),
      limits_{finite(rheology.coldest), finite(rheology.hottest),      finite(rheology.least),
              finite(rheology.most),    finite(rheology.yield_offset), 0,
              rheology.yields_in_series} {
  for (const ViscosityLayer& law : rheology.layers) {
    feels_temperature_ |= law.slope != 0 || law.activation != 0 || law.activation_gradient != 0;
    limits_.feels_stress |= law.stress_exponent != 1 || std::min(law.cohesion, law.strength) < unlimited;
  }
}

void Viscosity::update(const Array& temperature, const Array* velocity) {
  if (feels_stress() && velocity != nullptr) {
    mesh_.on_elements(kernels::flow_stokes, "find_shear_rate", *velocity, values_);
  } else if (feels_stress()) {
    values_.upload(std::vector<float>(values_.size(), 1));
  }
  mesh_.on_elements(kernels::flow_stokes, "find_viscosity", law_, limits_, temperature, values_);

  constexpr int size = 4;
  const int layers = mesh_.layers(), pieces = (mesh_.cells() + size - 1) / size;
  mesh_.on_pieces_of_cells(pieces, kernels::flow_stokes, "sum_viscosity", mesh_.cells(), size, values_,
                           mesh_.reduction().partials(pieces, 3 * layers));
  const std::vector<double> sums = mesh_.reduction().sum();
  double fluidity = 0;
  layer_means_.clear();
  for (int k = 0; k < layers; ++k) layer_means_.push_back(sums[layers + k] / sums[k]), fluidity += sums[2 * layers + k];
  harmonic_mean_ = mesh_.volume() / fluidity;
}

}  // namespace lehmann::flow
