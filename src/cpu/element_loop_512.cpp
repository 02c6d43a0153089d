// AVX-512.
#include <immintrin.h>

#define LANES 16
#define ADD_FORCES add_forces_512
#include "cpu/element_loop.hpp"
