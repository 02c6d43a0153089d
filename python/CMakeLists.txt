# The package, as build/python/lehmann: links to its sources, and the extension module if that can be built.
set(package ${PROJECT_BINARY_DIR}/python/lehmann)
file(MAKE_DIRECTORY ${package} ${PROJECT_BINARY_DIR}/lib/lehmann)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lehmann lehmann/[a-z]* lehmann/_*.py*)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lehmann/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
# The program looks for it where an installation has it.
file(CREATE_LINK ../../python ${PROJECT_BINARY_DIR}/lib/lehmann/python SYMBOLIC)

# An installation has a folder with nothing but the package, which any interpreter can put on its path without harm,
# and a link where Debian's looks. A wheel has the package at its top.
set(installed lib/lehmann/python/lehmann)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lehmann lehmann/*.py lehmann/*.pyi
     lehmann/*.typed lehmann/*.i16)
foreach(file ${files})
  file(REAL_PATH lehmann/${file} source) # it may be a link
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${source} DESTINATION ${installed}/${folder} COMPONENT programs)
  install(FILES ${source} DESTINATION lehmann/${folder} COMPONENT wheel EXCLUDE_FROM_ALL)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
file(CREATE_LINK ../../../${installed} ${PROJECT_BINARY_DIR}/lib/python3/dist-packages/lehmann SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/python3 DESTINATION lib COMPONENT programs)

if(SKBUILD)
  set(need REQUIRED)
endif()
if(LEHMANN_PYTHON)
  find_package(Python 3.10 ${need} COMPONENTS Interpreter Development.Module)
endif()
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG ${need})
endif()
if(NOT pybind11_FOUND)
  message(STATUS "Without the Python module, which needs Python's headers and pybind11")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
Python_add_library(lehmann_python MODULE WITH_SOABI ${sources})
target_link_libraries(lehmann_python PRIVATE lehmann_app pybind11::headers)
set_target_properties(lehmann_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                CXX_VISIBILITY_PRESET hidden)
# More would only slow the build. With less, the libraries could be linked to slow copies of their inline functions.
target_compile_options(lehmann_python PRIVATE $<$<CONFIG:Release>:-O1>)
# Python has other modules with their own copies of fmt and of CUDA's runtime.
target_link_options(lehmann_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS lehmann_python DESTINATION ${installed} COMPONENT programs)
install(TARGETS lehmann_python DESTINATION lehmann COMPONENT wheel EXCLUDE_FROM_ALL)

math(EXPR next "${Python_VERSION_MINOR} + 1")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "python3 (>= 3.${Python_VERSION_MINOR}), python3 (<< 3.${next}), python3-numpy"
    PARENT_SCOPE)
