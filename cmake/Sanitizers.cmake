# Builds that look for faults. utils/sanitize and utils/fuzz configure and run them.
set(LEHMANN_SANITIZE "" CACHE STRING "Sanitizers for all host code, such as address,undefined or thread")
option(LEHMANN_FUZZ "Build the fuzzer of the readers; needs Clang, LEHMANN_SANITIZE and LEHMANN_TESTS" OFF)

if(LEHMANN_SANITIZE)
  # The library's assertions find an index past a vector's size but within its capacity, and one past a span.
  set(checks -fsanitize=${LEHMANN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${checks}>")
  add_link_options(-fsanitize=${LEHMANN_SANITIZE})
endif()
