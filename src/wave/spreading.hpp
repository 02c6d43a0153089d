/// Spreads a source over the points of the mesh.
#pragma once

#include "wave/placement.hpp"
