#include "formats/kernel_files.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/gll.hpp"
#include "formats/kernel_boundaries.hpp"
#include "formats/kernel_sets.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

/// Of point `index` of an element with this radial degree.
Vec3 reference_position(std::size_t index, int radial_degree) {
  const PointValues& across = gll_basis(highest_degree).points;
  return {across[index % 5], across[index / 5 % 5], gll_basis(radial_degree).points[index / 25]};
}

/// Evaluates a formula at the element's own points, and carries it to the slice's by the element's polynomials. Its
/// integral against any change of the model that the element can hold then stays as it is, but for the quadrature.
void fill_kernel(const KernelFormula& formula, const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                 const Sensitivity& sensitivity, std::size_t element, std::span<float> values) {
  const int radial_degree = mesh.layer_of(element).radial_degree;
  std::array<PointValues, 5> weights{};  // [level of the slice][own level]
  for (int k = 0; k < 5; ++k) weights[k] = gll_basis(radial_degree).values_at(gll_basis(highest_degree).points[k]);
  const std::span<const PointModel> medium = model.points(mesh, element);
  const std::optional<Shape> sphere =
      formula.needs_reference ? std::optional(undeformed_shape(mesh.lattice, mesh.element(element))) : std::nullopt;
  for (std::size_t i = 0; i < medium.size(); ++i) {
    const std::size_t at = sensitivity.starts[element] + i;
    KernelPoint point{medium[i], sensitivity.points[at],
                      sensitivity.stiffness.empty() ? nullptr : &sensitivity.stiffness[at],
                      sensitivity.strain_hessian.empty() ? nullptr : &sensitivity.strain_hessian[at], 0};
    if (sphere) {
      const double radius = norm(sphere->at(reference_position(i, radial_degree)).position);
      point.reference_shear = reference_shear_modulus(run.model.earth.reference(), mesh.layer_of(element), radius);
    }
    for (int component = 0; component < formula.components; ++component) {
      const double value = formula.value(point, component);
      for (std::size_t k = 0; k < 5; ++k) {
        values[(25 * k + i % 25) * formula.components + component] += static_cast<float>(weights[k][i / 25] * value);
      }
    }
  }
}

/// The product over the sources of  1 - exp(-distance² / width²),  in the undeformed sphere. The width is that of a
/// surface element of SPECFEM3D_GLOBE's mesh.
void fill_source_mask(const RunDirectory& run, const Mesh& mesh, std::size_t element, std::span<float> values) {
  const double radius = run.model.earth.reference().radius();
  const double width = radius * std::max(run.mesh.width_xi / run.mesh.nex_xi, run.mesh.width_eta / run.mesh.nex_eta);
  const Shape shape = undeformed_shape(mesh.lattice, mesh.element(element));
  const Frame middle = shape.at({});
  const double reach = 5 * width + norm(middle.tangents[0]) + norm(middle.tangents[1]) + norm(middle.tangents[2]);
  std::ranges::fill(values, 1);
  for (const Source& source : run.sources) {
    const Vec3 position = (radius - source.site.depth) * source.site.direction;
    if (norm(position - middle.position) > reach) continue;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Vec3 offset = (shape.at(reference_position(i, highest_degree)).position - position) / width;
      values[i] *= static_cast<float>(-std::expm1(-dot(offset, offset)));
    }
  }
}

}  // namespace

std::vector<KernelFile> kernel_files(const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                                     const Sensitivity& sensitivity) {
  std::vector<SliceRegion> regions = slice_regions(mesh.lattice);
  regions.erase(std::ranges::unique(regions).begin(), regions.end());
  std::vector<KernelFile> files;
  for (const SliceRegion region : regions) {
    for (const KernelFormula& formula : kernel_formulas(run.parameters, region)) {
      files.push_back({region, std::string(formula.name) + "_kernel", slice_points_per_element * formula.components,
                       [&, formula](std::size_t element, std::span<float> values) {
                         fill_kernel(formula, run, mesh, model, sensitivity, element, values);
                       }});
    }
  }
  if (run.parameters.flag("SAVE_SOURCE_MASK")) {
    files.push_back(
        {SliceRegion::crust_and_mantle, "mask_source", slice_points_per_element,
         [&](std::size_t element, std::span<float> values) { fill_source_mask(run, mesh, element, values); }});
  }
  if (run.parameters.flag("SAVE_KERNELS_BOUNDARY")) {
    add_boundary_files(run.model.earth.reference(), mesh, model, sensitivity, files);
  }
  return files;
}

}  // namespace lehmann
