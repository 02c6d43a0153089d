// AVX2.
#define LANES 8
#define ADD_FORCES add_forces_256
#include "cpu/element_loop.hpp"
