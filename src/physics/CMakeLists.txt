lehmann_library(physics USES lehmann_runtime PRIVATE Eigen3::Eigen)
lehmann_kernels(lehmann_physics field FILES kernel_types.h tensors.h records.h field_kernels.h SIMD)
lehmann_kernels(lehmann_physics smoothing FILES kernel_types.h tensors.h records.h smoothing_kernels.h)
lehmann_kernels(lehmann_physics adjoint
                FILES kernel_types.h tensors.h records.h element_point.h sensitivity_point.h adjoint_kernels.h
                      boundary_kernels.h)
