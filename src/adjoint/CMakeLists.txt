lehmann_library(adjoint USES lehmann_wave)
lehmann_kernels(lehmann_adjoint noise FILES ../physics/tensors.h ../physics/records.h noise_kernels.h)
