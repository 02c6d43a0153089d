cmake_minimum_required(VERSION 3.22)
project(Lehmann VERSION 0.1.0 DESCRIPTION "Global seismic wave propagation by spectral elements" LANGUAGES C CXX)

option(LEHMANN_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(LEHMANN_OPENCL "Build the OpenCL back end if a loader is found" ON)
option(LEHMANN_NETCDF "Read netCDF models if the library is found" ON)
option(LEHMANN_PYTHON "Build the Python module if pybind11 is found" ON)
option(LEHMANN_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # a cluster's libraries are seldom where the loader looks
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # kernels ask for more themselves
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno>")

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
