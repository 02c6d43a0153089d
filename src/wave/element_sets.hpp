/// The stiffness of a mesh, in the form that the back ends take.
#pragma once

#include <vector>

#include "mesher/mesh_model.hpp"
#include "physics/attenuation.hpp"
#include "physics/backend.hpp"
#include "wave/problem.hpp"

namespace lehmann {

/// A mesh with its medium and the physics to solve on it. It refers to all four.
struct Discretization {
  const EarthModel& earth;
  const Mesh& mesh;
  const MeshModel& model;
  const Physics& physics;
};

/// The elements that touch the halo, and the others.
struct ElementSets {
  std::vector<ElementSet> boundary, interior;
};

/// All ranks take part, so that they agree on which points have memory.
ElementSets make_element_sets(const Discretization& problem, const AbsorptionBand& band, const Communicator& ranks);

/// The kernel for each layer. All ranks take part.
std::vector<ElementKind> layer_kinds(const Discretization& problem, const Communicator& ranks);
/// Fills the point numbers and the shapes of a set that knows its levels.
void copy_geometry(const Discretization& problem, const std::vector<int>& elements, ElementSet& set);

/// 1 / Q at a position, where the model has `loss`: more inside a sponge.
double effective_loss(const Physics& physics, Vec3 position, double loss);
/// The kernel for a layer whose lowest Q in the reference model is 1 / `loss`.
ElementKind element_kind(const Layer& layer, Symmetry symmetry, const Physics& physics, double loss);

}  // namespace lehmann
