#include "wave/problem.hpp"
