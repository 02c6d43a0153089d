# One program for all readers, which libFuzzer guides by the branches taken in the libraries that hold them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz_readers ${sources})
target_link_libraries(fuzz_readers PRIVATE lehmann_formats lehmann_netcdf)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
foreach(library io earth formats)
  target_compile_options(lehmann_${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
target_compile_definitions(fuzz_readers PRIVATE LEHMANN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
