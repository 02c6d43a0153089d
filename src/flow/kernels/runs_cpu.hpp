// The words of runs_gpu.h for a CPU, where a run is a SIMD register.

using Run = float __attribute__((vector_size(VECTOR_BYTES)));
constexpr int run_length = VECTOR_BYTES / sizeof(float);

#define FOR_EACH_RUN(line, k, count, length) \
  FOR_EACH (line, (count) / (length))        \
    for (int k = 0; k < (length); k += run_length)

#define FOR_EACH_GROUP FOR_EACH
#define FOR_LINES_OF_GROUP(line, lines) for (int line = 0; line < (lines); ++line)
#define FOR_RUNS_OF_GROUP(line, k, lines, length) \
  FOR_LINES_OF_GROUP (line, lines)                \
    for (int k = 0; k < (length); k += run_length)
#define SHARED
#define BARRIER()

#define LOAD load_run
#define STORE store_run

POINTWISE Run load_run(const float* address) {
  Run run;
  std::memcpy(&run, address, sizeof run);
  return run;
}

POINTWISE void store_run(float* address, Run run, int left) {
#if VECTOR_BYTES == 64
  __builtin_ia32_storeups512_mask(address, run, left < run_length ? (1U << left) - 1 : 0xFFFF);
#elif VECTOR_BYTES == 32
  using Lanes = int __attribute__((vector_size(VECTOR_BYTES)));
  if (left >= run_length)
    std::memcpy(address, &run, sizeof run);
  else
    __builtin_ia32_maskstoreps256(reinterpret_cast<Run*>(address), Lanes{0, 1, 2, 3, 4, 5, 6, 7} < left, run);
#else
  if (left >= run_length)
    std::memcpy(address, &run, sizeof run);
  else
    std::memcpy(address, &run, left * sizeof(float));
#endif
}

POINTWISE Run filled(float value) { return value - Run{}; }
POINTWISE Run larger(Run a, Run b) { return a > b ? a : b; }
POINTWISE Run smaller(Run a, Run b) { return a < b ? a : b; }

template <class Function>
POINTWISE Run lane_by_lane(Run a, Function function) {
  for (int lane = 0; lane < run_length; ++lane) a[lane] = function(a[lane]);
  return a;
}
POINTWISE Run exponential(Run a) {
  return lane_by_lane(a, [](float x) { return exp(x); });
}
POINTWISE Run logarithm(Run a) {
  return lane_by_lane(a, [](float x) { return log(x); });
}
POINTWISE Run square_root(Run a) {
  return lane_by_lane(a, [](float x) { return sqrt(x); });
}
