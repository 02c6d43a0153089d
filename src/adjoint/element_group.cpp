#include "adjoint/element_group.hpp"

#include "base/gll.hpp"

namespace lehmann {

ElementGroup::ElementGroup(Device& device, const Discretization& problem, std::vector<int> members)
    : elements(std::move(members)), levels(problem.mesh.layer_of(elements.front()).levels()) {
  std::vector<float> values;
  for (const GllBasis& direction : {gll_basis(4), gll_basis(levels - 1)}) {
    values.append_range(direction.points);
    for (const PointValues& row : direction.derivative) values.append_range(row);
  }
  ElementSet geometry{{.levels = levels}};
  copy_geometry(problem, elements, geometry);
  basis = {device, values, "basis"};
  points = {device, geometry.points, "point numbers"};
  shapes = {device, geometry.shapes, "element shapes"};
}

}  // namespace lehmann
