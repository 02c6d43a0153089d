#include "mesher/mesh_model.hpp"

#include <algorithm>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "mesher/averaging.hpp"

namespace lehmann {
namespace {

/// Fills one element's values; `extra` may be empty.
void sample_element(const Lattice& lattice, const Element& element, const EarthModel& earth, Column& column,
                    const LevelModels& correction, std::span<PointModel> points, std::span<ExtraStiffness> extra) {
  const Layer& layer = lattice.layers()[element.layer];
  const GllBasis &across = gll_basis(4), &upward = gll_basis(layer.radial_degree);
  const Shape shape = undeformed_shape(lattice, element);
  const Shell& shell = earth.reference().shells()[layer.shell];
  const bool lateral = earth.varies_laterally(layer.shell) || !extra.empty();
  for (int line = 0; line < 25; ++line) {
    const ShapeLine through = shape.line(across.points[line % 5], across.points[line / 5]);
    if (layer.is_plain()) column.move_to(normalized(through.middle.position));
    const auto averages = layer.averaged ? average_medium(column, earth.reference(), layer) : LevelModels{};
    for (int k = 0; k < upward.size; ++k) {
      double radius = std::lerp(layer.bottom, layer.top, (1 + upward.points[k]) / 2);
      if (!layer.is_plain()) {
        const Vec3 position = through.at(upward.points[k]).position;
        radius = norm(position);
        if (lateral || line + k == 0) column.move_to(radius > 0 ? position / radius : Vec3{0, 0, 1});
        radius = std::clamp(radius, shell.bottom, shell.top);
      }
      const int shell_here = layer.averaged ? earth.reference().shell_at(radius) : layer.shell;
      points[25 * k + line] =
          layer.averaged ? averages[k] : plus_times(point_model(column.material(radius, shell_here)), 1, correction[k]);
      if (extra.empty()) continue;
      const Stiffness added = column.extra_stiffness(radius, shell_here);
      std::ranges::copy(added, extra[25 * k + line].begin());
    }
  }
}

}  // namespace

PointModel point_model(const Material& material) {
  const auto modulus = [&](double speed) { return material.density * speed * speed; };
  const double a = modulus(material.vph), l = modulus(material.vsv);
  return {static_cast<float>(material.density),
          static_cast<float>(a),
          static_cast<float>(modulus(material.vpv)),
          static_cast<float>(l),
          static_cast<float>(modulus(material.vsh)),
          static_cast<float>(material.eta * (a - 2 * l)),
          static_cast<float>(material.q_mu > 0 ? 1 / material.q_mu : 0)};
}

Symmetry symmetry_of(const Layer& layer, const EarthModel& earth) {
  const double margin = 1e-6 * layer.top;
  const Symmetry own = earth.symmetry(layer.bottom + margin, layer.top - margin);
  // A stack of isotropic layers is anisotropic on average.
  return layer.averaged ? std::max(own, Symmetry::radial) : own;
}

bool is_uniform(const Layer& layer, const EarthModel& earth) {
  bool uniform = layer.is_plain() && symmetry_of(layer, earth) != Symmetry::general;
  for (int shell = earth.reference().shell_at(layer.bottom * (1 + 1e-9)); shell <= layer.shell; ++shell) {
    uniform = uniform && !earth.varies_laterally(shell);
  }
  return uniform;
}

MeshModel::MeshModel(const Mesh& mesh, const EarthModel& earth)
    : shapes(mesh.size()), layers(mesh.lattice.layers().size()), place_in_layer(mesh.size()) {
  for (std::size_t e = 0; e < mesh.size(); ++e) {
    std::vector<int>& elements = layers[mesh.element(e).layer].elements;
    place_in_layer[e] = static_cast<int>(elements.size());
    elements.push_back(static_cast<int>(e));
  }
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Layer& layer = mesh.lattice.layers()[index];
    LayerModel& model = layers[index];
    model.symmetry = symmetry_of(layer, earth);
    model.uniform = is_uniform(layer, earth);
    model.points.resize(layer.points() * std::min(model.elements.size(), model.uniform ? 1 : mesh.size()));
    if (model.symmetry == Symmetry::general) model.extra.resize(model.points.size());
  }
}

MeshModel sample_model(const Mesh& mesh, const EarthModel& earth) {
  MeshModel model(mesh, earth);
  std::vector<LevelModels> corrections;
  for (const Layer& layer : mesh.lattice.layers()) {
    const Shell& shell = earth.reference().shells()[layer.shell];
    corrections.push_back(layer.is_plain() && !layer.averaged ? kink_correction(shell, layer) : LevelModels{});
  }
  constexpr std::size_t batch = 64;
  const auto sample_batch = [&](std::size_t index) {
    const std::unique_ptr<Column> column = earth.column();
    for (std::size_t e = index * batch; e < std::min(mesh.size(), (index + 1) * batch); ++e) {
      model.shapes[e] = deformed_shape(mesh.lattice, mesh.element(e), earth);
      LayerModel& layer = model.layers[mesh.element(e).layer];
      if (layer.uniform && model.place_in_layer[e] > 0) continue;
      const std::size_t offset = model.offset(mesh, e), count = mesh.layer_of(e).points();
      sample_element(mesh.lattice, mesh.element(e), earth, *column, corrections[mesh.element(e).layer],
                     std::span(layer.points).subspan(offset, count),
                     layer.extra.empty() ? std::span(layer.extra) : std::span(layer.extra).subspan(offset, count));
    }
  };
  parallel_for((mesh.size() + batch - 1) / batch, sample_batch, 1);
  return model;
}

}  // namespace lehmann
