/// The longest stable time step, measured on the whole operator.
#pragma once

#include "wave/wavefield.hpp"

namespace lehmann {

/// A step within about 2% of the limit of stability, but at most `longest` [s]. `guess` has to be within a factor of
/// ten. It costs some 60 steps, and leaves the field to be restarted.
///
/// Leapfrog is a Chebyshev iteration: just past its limit it amplifies only the highest modes, by a factor g a step
/// with  omega dt = sqrt(g) + 1 / sqrt(g).  So noise is stepped with a step slightly too long, and g is read from its
/// growth. That takes in the fluid's coupling, the memory variables and the ocean exactly as they are solved. Absorbing
/// faces are left free meanwhile: being centred in time they do not move the limit, but they slow the growth past it.
double stable_step(Wavefield& field, double guess, double longest);

}  // namespace lehmann
