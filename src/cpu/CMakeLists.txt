# The element loop is compiled once for each vector width, and the program picks one when it starts.
set(sources cpu_backend.cpp packed_elements.cpp task_graph.cpp element_loop_128.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND sources element_loop_256.cpp element_loop_512.cpp)
  set_source_files_properties(element_loop_256.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(element_loop_512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vl;-mavx512dq;-mfma")
endif()
lehmann_library(cpu SOURCES ${sources} USES lehmann_physics)
target_compile_options(lehmann_cpu PRIVATE $<$<CONFIG:Release>:-O3> -ffp-contract=fast -Wno-psabi)
