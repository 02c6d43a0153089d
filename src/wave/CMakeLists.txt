lehmann_library(wave USES lehmann_mesher lehmann_cpu lehmann_gpu)
lehmann_kernels(lehmann_wave watch FILES ../physics/tensors.h ../physics/records.h watch_kernels.h)
