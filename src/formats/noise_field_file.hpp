/// The generating field between the steps of a noise simulation: one file, whatever the ranks that write and read it.
///
/// It holds a header, the recipe of the field, a checksum for each face of the whole surface, and each face's frames,
/// all in the machine's byte order.
#pragma once

#include "adjoint/noise_surface.hpp"
#include "base/communicator.hpp"
#include "formats/recipe.hpp"

namespace lehmann {

/// Of the whole mesh.
std::size_t surface_faces(const RunDirectory& run);
/// About the size of the file, which the ranks also share among their hosts' memories; 0 without noise.
double generating_field_bytes(const RunDirectory& run);

/// Puts what the noise depends on in place of what an earthquake does, for `forward_recipe`.
void adapt_recipe_to_noise(const RunDirectory& run, FileRecipe& recipe);

/// All ranks take part.
void write_generating_field(const RunDirectory& run, const GeneratingField& field, const SurfaceShare& share,
                            const Communicator& ranks);

/// Throws InputError if the file is missing, cut short, of another format or stale.
void check_generating_field(const RunDirectory& run);
/// Also if one of this rank's faces is damaged. It sends no messages.
GeneratingField read_generating_field(const RunDirectory& run, const SurfaceShare& share);

}  // namespace lehmann
