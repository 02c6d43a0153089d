# The element loop is compiled once for each vector width.
lehmann_library(cpu SOURCES cpu_backend.cpp packed_elements.cpp task_graph.cpp USES lehmann_physics)
foreach(width ${vector_widths})
  math(EXPR bits "8 * ${width}")
  target_sources(lehmann_cpu PRIVATE element_loop_${bits}.cpp)
  set_source_files_properties(element_loop_${bits}.cpp PROPERTIES COMPILE_OPTIONS "${vector_flags_${width}}"
                              SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()
