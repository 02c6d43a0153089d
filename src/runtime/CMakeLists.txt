lehmann_library(runtime USES lehmann_base)
lehmann_kernels(lehmann_runtime halo FILES halo_kernels.h)
