// SSE2, NEON or whatever the compiler makes of four lanes.
#define LANES 4
#define ADD_FORCES add_forces_128
#include "cpu/element_loop.hpp"
