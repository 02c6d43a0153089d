/// The medium of a layer whose material jumps inside it, such as one that the Moho passes through.
///
/// Point k takes  integral(f l_k dz) / w_k,  with l_k its Lagrange polynomial and w_k its weight, so the quadrature
/// integrates f times any polynomial of the layer's degree exactly. The f are those that multiply quantities which are
/// continuous across a horizontal interface (Backus 1962, J. Geophys. Res. 67, 4427-4440):
///
///     rho,  1 / C,  1 / L,  F / C,  N,  A - F² / C
#pragma once

#include <array>
#include <functional>

#include "base/gll.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

using LevelModels = std::array<PointModel, highest_degree + 1>;

/// The values of the points on one vertical line, from the bottom up.
LevelModels average_medium(const Column& column, const RadialModel& reference, const Layer& layer);

/// What to add to a radial model's samples so that they become such means of its density, moduli and loss. A layer
/// without jumps needs that where the model has a kink, as PREM has at 600 km: sampling one shifts the speed of long
/// surface waves by 1e-4, which is a misfit of 1% within an hour. Smooth profiles are left as they are.
LevelModels kink_correction(const Shell& shell, const Layer& layer);

/// The same mean of a radial model's density.
PointValues average_density(const RadialModel& model, const Layer& layer);

}  // namespace lehmann
