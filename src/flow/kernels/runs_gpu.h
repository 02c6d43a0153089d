// A run is a few consecutive numbers of a radial line, which the flow kernels treat as one. On a GPU it is a single
// number; runs_cpu.hpp has the same words for a SIMD register.

typedef float Run;

/// Every run of every line, in parallel. `count` is the number of lines times `length`.
#define FOR_EACH_RUN(line, k, count, length) \
  FOR_EACH (place, count)                    \
    for (int line = place / (length), k = place - line * (length), due = 1; due; due = 0)

/// A group of threads works on a few lines in SHARED arrays, with a BARRIER between its loops.
#define FOR_EACH_GROUP(group, groups) for (int group = GROUP_INDEX, due = 1; due; due = 0)
#define FOR_LINES_OF_GROUP(line, lines) for (int line = LOCAL_INDEX; line < (lines); line += LOCAL_SIZE)
#define FOR_RUNS_OF_GROUP(line, k, lines, length) \
  FOR_LINES_OF_GROUP (place, (lines) * (length))  \
    for (int line = place / (length), k = place - line * (length), again = 1; again; again = 0)

#define LOAD(address) (*(address))
/// `left` numbers remain in the line; what a run holds beyond them is not stored.
#define STORE(address, run, left) (*(address) = (run))

POINTWISE Run filled(float value) { return value; }
POINTWISE Run larger(Run a, Run b) { return fmax(a, b); }
POINTWISE Run smaller(Run a, Run b) { return fmin(a, b); }
POINTWISE Run exponential(Run a) { return exp(a); }
POINTWISE Run logarithm(Run a) { return log(a); }
POINTWISE Run square_root(Run a) { return sqrt(a); }
