#include "adjoint/kernel_run.hpp"
