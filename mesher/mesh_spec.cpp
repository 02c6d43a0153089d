#include "mesher/mesh_spec.hpp"
