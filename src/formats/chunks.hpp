/// The Par_file's chunks: their size and accuracy, their place on the planet and their depth.
#pragma once

#include "formats/model_names.hpp"
#include "formats/parameters.hpp"
#include "mesher/mesh_spec.hpp"

namespace lehmann {

/// The errors that show without a model.
void check_chunks(const Parameters& parameters, Diagnostics& diagnostics);

MeshSpec mesh_spec(const Parameters& parameters, const NamedModel& model, Diagnostics& diagnostics);

/// The period [s] whose wavelength, at 2.25 km/s, is the width of an element: 17.37 s (256 / NEX) (width / 90°) on the
/// Earth. SPECFEM3D_GLOBE pairs the smaller width with the larger NEX, and so do we, because the absorption band hangs
/// on it. With SHORTEST_PERIOD it is the period that both directions resolve.
double shortest_period(const Parameters& parameters, const MeshSpec& mesh, double radius);

}  // namespace lehmann
