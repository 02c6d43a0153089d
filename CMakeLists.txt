cmake_minimum_required(VERSION 4.4)
project(Lehmann VERSION 0.3.0 DESCRIPTION "Global seismic wave propagation by spectral elements" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Lehmann needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(LEHMANN_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(LEHMANN_OPENCL "Build the OpenCL back end if a loader is found" ON)
option(LEHMANN_NETCDF "Read netCDF models if the library is found" ON)
option(LEHMANN_PYTHON "Build the Python module if pybind11 is found" ON)
option(LEHMANN_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON) # or CMake pads the path with an empty entry, which means the run directory
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # a cluster's libraries are seldom where the loader looks
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # kernels ask for more themselves
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno>")
if(CMAKE_UNITY_BUILD) # GCC takes a file that is included for a header
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
# The compiler's C++ library is often newer than the system's, which a package or another node would run with.
add_link_options($<$<CXX_COMPILER_ID:GNU>:-static-libstdc++> $<$<CXX_COMPILER_ID:GNU>:-static-libgcc>)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

include(cmake/Sanitizers.cmake)
include(cmake/Lehmann.cmake)
include(cmake/Kernels.cmake)

# Each folder may use only those before it.
foreach(folder src/base src/io src/runtime src/physics src/earth mesher src/cpu gpu src/wave src/adjoint src/fields
               src/fdtd src/flow src/formats src/app python)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)

if(LEHMANN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
