lehmann_library(fdtd USES lehmann_cpu lehmann_gpu)

set(kernels FILES records.h point_kernels.h GPU gpu_packs.h scheme.h step_kernels.h CPU cpu_packs.hpp scheme.h
            step_kernels.h SIMD)
lehmann_kernels(lehmann_fdtd fdtd_single ${kernels})
lehmann_kernels(lehmann_fdtd fdtd_double ${kernels} DEFINE DOUBLE_PRECISION)
