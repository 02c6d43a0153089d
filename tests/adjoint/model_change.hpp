/// A small region of the toy Earth with every switch on, and smooth changes of its model.
#pragma once

#include <cmath>

#include "adjoint/sensitivity.hpp"
#include "base/gll.hpp"
#include "wave/experiment.hpp"

namespace lehmann {

/// A relative change of one member of the model, as a Gaussian in the solid or the fluid.
struct ModelBlob {
  const char* name;
  float PointModel::* member;
  float PointSensitivity::* kernel;
  double size, radius, width;
  bool fluid = false;
};

/// One chunk down to the inner core, so it has a fluid and absorbing faces. Each element has its own medium. Q is 20,
/// so that what the faces reflect soon dies away.
class OpenRegion {
 public:
  OpenRegion() {
    for (LayerModel& layer : model.layers) {
      const std::size_t each = layer.points.size();
      for (PointModel& point : layer.points) point.loss *= 4;
      layer.symmetry = Symmetry::radial;
      if (!std::exchange(layer.uniform, false)) continue;
      layer.points.resize(each * layer.elements.size());
      for (std::size_t p = each; p < layer.points.size(); ++p) layer.points[p] = layer.points[p % each];
    }
    Wavefield field(default_backend(), problem(model), {});
    time_step = 0.95 * choose_time_step(field, problem(model));  // the changed models have to be stable too
  }

  [[nodiscard]] Discretization problem(const MeshModel& medium) const { return {earth, mesh, medium, every_switch}; }

  /// What the sum of `kernels` predicts for the blob, over the central difference of `misfit_of` a model.
  template <class Misfit>
  [[nodiscard]] double prediction_over_truth(std::span<const Sensitivity> kernels, const ModelBlob& blob,
                                             Misfit misfit_of) const {
    const Vec3 centre = blob.radius * direction_at(82 * degree, 40 * degree);
    std::array<MeshModel, 2> changed{model, model};
    double predicted = 0;
    for (std::size_t e = 0; e < mesh.size(); ++e) {
      const Layer& layer = mesh.layer_of(e);
      const GllBasis &across = gll_basis(4), &up = gll_basis(layer.radial_degree);
      for (int p = 0; p < layer.points() && layer.fluid == blob.fluid; ++p) {
        const int i = p % 5, j = p / 5 % 5, k = p / 25;
        const Frame at = model.shapes[e].at({across.points[i], across.points[j], up.points[k]});
        const double change = blob.size * std::exp(-std::pow(norm(at.position - centre) / blob.width, 2)) *
                              model.points(mesh, e)[p].*blob.member;
        for (int side = 0; side < 2; ++side) {
          changed[side].layers[mesh.element(e).layer].points[model.offset(mesh, e) + p].*blob.member +=
              static_cast<float>(side == 0 ? change : -change);
        }
        const double volume = determinant(at.tangents) * across.weights[i] * across.weights[j] * up.weights[k];
        for (const Sensitivity& part : kernels)
          predicted += volume * change * part.points[part.starts[e] + p].*blob.kernel;
      }
    }
    return 2 * predicted / (misfit_of(changed[0]) - misfit_of(changed[1]));
  }

  const EarthModel earth = rough_toy_earth();
  const Mesh mesh{{.chunks = 1, .nex_xi = 8, .nex_eta = 8}, earth, rim_for(every_switch)};
  MeshModel model = sample_model(mesh, earth);
  double time_step = 0;
};

inline const std::array region_blobs{
    ModelBlob{"density", &PointModel::density, &PointSensitivity::density, 0.05, 5300, 900},
    ModelBlob{"L", &PointModel::l, &PointSensitivity::l, 0.04, 5300, 900},
    ModelBlob{"1 / Q", &PointModel::loss, &PointSensitivity::loss, 0.15, 5300, 900},
    ModelBlob{"fluid modulus", &PointModel::c, &PointSensitivity::c, 0.08, 3000, 800, true}};

/// The integral over time of  force . displacement,  which share a grid.
inline double work_of(const AdjointSource& source, const Seismogram& seismogram) {
  double sum = 0;
  for (int c = 0; c < 3; ++c) {
    for (std::size_t n = 0; n < source.force[c].size(); ++n) {
      sum += source.grid.interval * source.force[c][n] * seismogram.displacement[c][n];
    }
  }
  return sum;
}

}  // namespace lehmann
