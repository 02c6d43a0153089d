# Compilers and flags for kernels, and the function that builds a library of them for every back end.

if(LEHMANN_CUDA)
  include(CheckLanguage)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Ampere and Hopper as machine code; the driver compiles the PTX for the others.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90)
  endif()
  check_language(CUDA)
endif()
if(LEHMANN_CUDA AND CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  set(CMAKE_CUDA_STANDARD 20) # the newest that nvcc has
  enable_language(CUDA)
  # nvcc may use an older GCC than the rest, whose libraries must not be linked in place of the newer ones.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES INCLUDE REGEX cuda)
  find_package(CUDAToolkit 13.0)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-lineinfo>")
endif()

# The widths of a CPU's vectors in bytes, and their flags. The program picks one when it starts.
set(vector_widths 16)
set(vector_flags_16 $<$<CONFIG:Release>:-O3> -ffp-contract=fast -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND vector_widths 32 64)
  set(vector_flags_32 ${vector_flags_16} -mavx2 -mfma)
  set(vector_flags_64 ${vector_flags_16} -mavx512f -mavx512vl -mavx512dq -mfma)
endif()

# Sets `includes` to the lines that include these files, and `entries` to ENTRY(name) for each kernel in them.
function(describe_kernel_files)
  set(includes "")
  set(entries "")
  foreach(file ${ARGN})
    get_filename_component(file ${file} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(RELATIVE_PATH relative ${CMAKE_CURRENT_BINARY_DIR} ${file})
    string(APPEND includes "#include \"${relative}\"\n")
    file(STRINGS ${file} heads REGEX "^(GROUP_)?KERNEL.* void [a-z_0-9]+\\(")
    string(REGEX MATCHALL "void [a-z_0-9]+\\(" heads "${heads}")
    foreach(head ${heads})
      string(REGEX REPLACE "void (.*)\\(" "ENTRY(\\1)" entry ${head})
      string(APPEND entries " ${entry}")
    endforeach()
  endforeach()
  set(includes "${includes}" PARENT_SCOPE)
  set(entries "${entries}" PARENT_SCOPE)
endfunction()

# lehmann_kernels(TARGET NAME FILES files... [GPU files...] [CPU files...] [DEFINE name=value...] [SIMD])
#
# Builds the kernels in FILES, in this order, into TARGET for every back end; src/runtime/kernel_library.hpp describes
# their dialect. GPU and CPU files follow them, each only on its kind of device, and a CPU's may be any C++. With SIMD
# the CPU gets a copy for each vector width. Declare `extern const KernelLibrary NAME;` in namespace lehmann::kernels.
function(lehmann_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SIMD" "" "FILES;GPU;CPU;DEFINE")
  set(templates ${PROJECT_SOURCE_DIR}/cmake/kernels)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/kernels_${name})
  list(TRANSFORM arg_DEFINE PREPEND -D OUTPUT_VARIABLE opencl_options)
  list(JOIN opencl_options " " opencl_options)

  describe_kernel_files(${arg_FILES} ${arg_CPU})
  foreach(width 16 32 64)
    set(table_${width} ${name}_host_16)
    if(width EQUAL 16 OR (arg_SIMD AND width IN_LIST vector_widths))
      set(table_${width} ${name}_host_${width})
      configure_file(${templates}/host.cpp.in ${stem}_${width}.cpp @ONLY)
      target_sources(${target} PRIVATE ${stem}_${width}.cpp)
      set_source_files_properties(${stem}_${width}.cpp PROPERTIES COMPILE_OPTIONS "${vector_flags_${width}}"
                                  COMPILE_DEFINITIONS "${arg_DEFINE}" SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()

  describe_kernel_files(${arg_FILES} ${arg_GPU})
  set(cuda_table nullptr)
  if(CUDAToolkit_FOUND)
    set(cuda_table ${name}_cuda)
    configure_file(${templates}/cuda.cu.in ${stem}.cu @ONLY)
    target_sources(${target} PRIVATE ${stem}.cu)
    set_source_files_properties(${stem}.cu PROPERTIES COMPILE_DEFINITIONS "${arg_DEFINE}")
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()

  set(sources "")
  foreach(file ${arg_FILES} ${arg_GPU})
    get_filename_component(file ${file} ABSOLUTE)
    get_filename_component(file_name ${file} NAME)
    file(READ ${file} text)
    string(APPEND sources "    {\"${file_name}\", R\"portable(${text})portable\"},\n")
  endforeach()
  configure_file(${templates}/library.cpp.in ${stem}.cpp @ONLY)
  target_sources(${target} PRIVATE ${stem}.cpp)
  set_source_files_properties(${stem}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
