# lehmann_library(NAME [SOURCES files...] [USES libraries...] [PRIVATE libraries...])
#
# The current folder as the library lehmann_NAME, by default from all its .cpp files. Its headers are reachable as
# "NAME/header.hpp" only by targets that link it, so an include that breaks the layering does not compile.
# It is installed as Lehmann::NAME.
function(lehmann_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(lehmann_${name} STATIC ${arg_SOURCES})
  target_include_directories(lehmann_${name} PUBLIC $<BUILD_INTERFACE:${include_root}> $<INSTALL_INTERFACE:include/lehmann>)
  target_link_libraries(lehmann_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  target_compile_features(lehmann_${name} INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)
  set_target_properties(lehmann_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS lehmann_${name} EXPORT Lehmann ARCHIVE DESTINATION lib/lehmann COMPONENT development)
  install(DIRECTORY ./ DESTINATION include/lehmann/${name} COMPONENT development
          FILES_MATCHING PATTERN *.hpp PATTERN *.h PATTERN data EXCLUDE PATTERN commands EXCLUDE)
endfunction()

# lehmann_embed(TARGET SYMBOL FILE)
#
# Builds FILE into TARGET. Declare `extern const std::string_view SYMBOL;` in namespace lehmann::embedded to read it.
function(lehmann_embed target symbol file)
  get_filename_component(file ${file} ABSOLUTE)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
endfunction()
