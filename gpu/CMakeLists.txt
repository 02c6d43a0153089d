if(LEHMANN_CUDA)
  include(CheckLanguage)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Ampere and Hopper as machine code; the driver compiles the PTX for the others.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90)
  endif()
  check_language(CUDA)
endif()
if(LEHMANN_CUDA AND CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 12.1)
endif()

# Only now, because a target takes its CUDA architectures when it is made.
lehmann_library(gpu SOURCES devices.cpp gpu_elements.cpp USES lehmann_physics)

if(CUDAToolkit_FOUND)
  target_sources(lehmann_gpu PRIVATE cuda_backend.cpp cuda_kernels.cu)
  target_link_libraries(lehmann_gpu PRIVATE CUDA::cudart_static)
  target_compile_definitions(lehmann_gpu PRIVATE LEHMANN_WITH_CUDA)
  target_compile_options(lehmann_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-lineinfo>")
  set_target_properties(lehmann_gpu PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_STANDARD 17)
endif()

if(LEHMANN_OPENCL)
  find_package(OpenCL)
endif()
if(OpenCL_FOUND)
  target_sources(lehmann_gpu PRIVATE opencl_backend.cpp)
  target_link_libraries(lehmann_gpu PRIVATE OpenCL::OpenCL)
  target_compile_definitions(lehmann_gpu PRIVATE LEHMANN_WITH_OPENCL)
  foreach(file opencl_prelude.cl lanes_portable.h lanes_nvidia.h element_kernel.h ../src/physics/kernel_types.h ../src/physics/tensors.h
               ../src/physics/element_point.h ../src/physics/field_kernels.h ../src/runtime/halo_kernels.h
               ../src/physics/sensitivity_point.h ../src/physics/adjoint_kernels.h ../src/physics/smoothing_kernels.h)
    get_filename_component(symbol ${file} NAME_WE)
    lehmann_embed(lehmann_gpu ${symbol} ${file})
  endforeach()
endif()
