#include "wave/element_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "wave/memory_points.hpp"
#include "wave/point_media.hpp"
#include "wave/reference_loss.hpp"

namespace lehmann {
namespace {

constexpr double sponge_q = 30, sponge_width = 15 * degree;
constexpr double any_loss = 1e-6;  ///< Enough to call for the fewest points with memory.

class SetBuilder {
 public:
  SetBuilder(const Discretization& problem, const AbsorptionBand& band) : problem_(problem), band_(band) {}

  [[nodiscard]] ElementSet build(const std::vector<int>& elements, ElementKind kind) const {
    const Mesh& mesh = problem_.mesh;
    const MeshModel& model = problem_.model;
    const Layer& layer = mesh.layer_of(elements.front());
    ElementSet set{kind};

    std::vector<int> makers;  // of each block
    std::map<int, int> layer_blocks;
    set.blocks.resize(elements.size());
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const int index = mesh.element(elements[i]).layer, fresh = static_cast<int>(makers.size());
      const bool uniform = model.layers[index].uniform && !problem_.physics.sponge;
      set.blocks[i] = uniform ? layer_blocks.try_emplace(index, fresh).first->second : fresh;
      if (set.blocks[i] == fresh) makers.push_back(elements[i]);
    }

    const std::size_t points = layer.points(), rows = points * MATERIAL_ROWS(set.medium);
    const std::size_t defects = set.medium == FLUID ? 0 : kind.memory_points();
    set.materials.resize(makers.size() * rows);
    set.defects.resize(makers.size() * defects);
    std::vector<std::array<double, SOLIDS>> shares(makers.size());
    parallel_for(makers.size(), [&](std::size_t block) {
      shares[block] = fill_block(set, makers[block], std::span(set.materials).subspan(block * rows, rows),
                                 std::span(set.defects).subspan(block * defects, defects));
    });

    copy_geometry(problem_, elements, set);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      for (int l = 0; l < SOLIDS; ++l)
        set.shapes[i * SHAPE_RECORDS + l].w = static_cast<float>(shares[set.blocks[i]][l]);
    }
    return set;
  }

 private:
  /// Returns the solids' shares at the element's mean Q: they hardly depend on it.
  std::array<double, SOLIDS> fill_block(const ElementSet& set, int element, std::span<Float4> materials,
                                        std::span<float> defects) const {
    const int count = 25 * set.levels, rows = MATERIAL_ROWS(set.medium);
    if (set.medium == FLUID) {
      const std::array<FluidPoint, 125> points = fluid_points(problem_, element);
      for (int p = 0; p < count; ++p) materials[p] = record_of(points[p].mobility);
      return {};
    }
    const std::array<SolidPoint, 125> points = solid_points(problem_, band_, element);
    double mean_loss = 0;
    ElementValues all_defects{};
    for (int p = 0; p < count; ++p) {
      const auto material = material_rows(problem_, element, p, points[p], set.medium);
      for (int row = 0; row < rows; ++row) materials[25 * (p / 25 * rows + row) + p % 25] = material[row];
      mean_loss += points[p].loss / count;
      all_defects[p] = points[p].defect;
    }
    if (!defects.empty()) all_defects = MemoryPoints(set).gathered(all_defects);
    for (int p = 0; p < count; ++p) {
      // A sharp step in Q could make a share negative, and that would feed the waves.
      const int slot = set.memory_slot(p % 5, p / 5 % 5, p / 25);
      if (slot >= 0) defects[slot] = static_cast<float>(std::max(all_defects[p], 0.0));
    }
    return band_.moduli(mean_loss).shares;
  }

  const Discretization& problem_;
  const AbsorptionBand& band_;
};

/// The largest 1 / Q in each layer of the whole mesh.
std::vector<double> largest_losses(const Discretization& problem, const Communicator& ranks) {
  std::vector<double> negated(problem.model.layers.size());
  parallel_for(
      negated.size(),
      [&](std::size_t layer) {
        float largest = problem.physics.sponge ? 1 / sponge_q : 0;
        for (const PointModel& point : problem.model.layers[layer].points) largest = std::max(largest, point.loss);
        negated[layer] = -largest;
      },
      1);
  ranks.min(negated);
  for (double& value : negated) value = -value;
  return negated;
}

}  // namespace

void copy_geometry(const Discretization& problem, const std::vector<int>& elements, ElementSet& set) {
  const std::size_t points = 25UL * set.levels;
  set.elements = elements;
  set.points.resize(elements.size() * points);
  set.shapes.resize(elements.size() * SHAPE_RECORDS);
  parallel_for(elements.size(), [&](std::size_t i) {
    std::copy_n(problem.mesh.points(elements[i]).begin(), points, &set.points[i * points]);
    for (int m = 0; m < SHAPE_RECORDS; ++m) {
      const Vec3 c = problem.model.shapes[elements[i]].coefficients[m];
      set.shapes[i * SHAPE_RECORDS + m] = record_of(c.x, c.y, c.z);
    }
  });
}

double effective_loss(const Physics& physics, Vec3 position, double loss) {
  const double beyond = physics.sponge ? angle_between(physics.sponge->centre, position) - physics.sponge->radius : 0;
  if (beyond <= 0) return loss;
  const double kept = (1 + std::cos(pi * std::min(beyond / sponge_width, 1.0))) / 2;
  return 1 / std::lerp(sponge_q, 1 / std::max(loss, 1e-4), kept);
}

ElementKind element_kind(const Layer& layer, Symmetry symmetry, const Physics& physics, double loss) {
  if (layer.fluid) return {FLUID, layer.levels(), physics.rotation_rate != 0 ? ALL_POINTS : NO_POINTS};
  const Medium medium = symmetry == Symmetry::isotropic ? ISOTROPIC : symmetry == Symmetry::radial ? RADIAL : GENERAL;
  if (physics.attenuation != Attenuation::full || loss == 0) return {medium, layer.levels(), NO_POINTS};
  // The error of a subset grows with the loss that it stands in for.
  const double q = 1 / loss;
  return {medium, layer.levels(), q < 25 ? ALL_POINTS : q < 100 ? INNER_LEVELS : INNER_POINTS};
}

std::vector<ElementKind> layer_kinds(const Discretization& problem, const Communicator& ranks) {
  const std::vector<Layer>& layers = problem.mesh.lattice.layers();
  const std::vector<double> losses = largest_losses(problem, ranks);
  std::vector<ElementKind> kinds;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (problem.physics.attenuation != Attenuation::none && losses[i] > 1.001 / AbsorptionBand::lowest_q) {
      throw InputError({},
                       fmt::format("the model has Q = {:.3g} between the radii {:.1f} and {:.1f} km", 1 / losses[i],
                                   layers[i].bottom, layers[i].top),
                       fmt::format("Q of at least {}", AbsorptionBand::lowest_q));
    }
    // The points with memory follow the reference model, or a misfit would jump as the model's own Q changes.
    const double loss = std::max({reference_loss(problem.earth.reference(), layers[i]),
                                  problem.physics.sponge ? 1 / sponge_q : 0, std::min(losses[i], any_loss)});
    kinds.push_back(element_kind(layers[i], problem.model.layers[i].symmetry, problem.physics, loss));
  }
  return kinds;
}

ElementSets make_element_sets(const Discretization& problem, const AbsorptionBand& band, const Communicator& ranks) {
  std::vector<ElementKind> kinds;
  std::vector<std::size_t> kind_of_layer;
  for (const ElementKind& kind : layer_kinds(problem, ranks)) {
    kind_of_layer.push_back(std::ranges::find(kinds, kind) - kinds.begin());
    if (kind_of_layer.back() == kinds.size()) kinds.push_back(kind);
  }

  std::vector<std::array<std::vector<int>, 2>> members(kinds.size());
  for (int e = 0; e < static_cast<int>(problem.mesh.size()); ++e) {
    members[kind_of_layer[problem.mesh.element(e).layer]][problem.mesh.touches_halo[e]].push_back(e);
  }
  const SetBuilder builder(problem, band);
  ElementSets sets;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const auto& [inside, on_halo] = members[kind];
    if (!inside.empty()) sets.interior.push_back(builder.build(inside, kinds[kind]));
    if (!on_halo.empty()) sets.boundary.push_back(builder.build(on_halo, kinds[kind]));
  }
  return sets;
}

}  // namespace lehmann
