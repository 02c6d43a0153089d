# `cmake --install`, Debian packages and wheels; docs/install.md describes them. Each library and the Python package
# have their own rules, in three components: programs, development, and wheel, which only pip asks for.

install(TARGETS lehmann EXPORT Lehmann DESTINATION bin COMPONENT programs)
install(DIRECTORY ${PROJECT_BINARY_DIR}/launchers/ DESTINATION bin USE_SOURCE_PERMISSIONS COMPONENT programs)
install(DIRECTORY docs DESTINATION share/doc/lehmann COMPONENT programs PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/lehmann COMPONENT programs)

install(TARGETS lehmann DESTINATION lehmann/bin COMPONENT wheel EXCLUDE_FROM_ALL)
if(SKBUILD)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/launchers/ DESTINATION ${SKBUILD_SCRIPTS_DIR} USE_SOURCE_PERMISSIONS
          COMPONENT wheel)
endif()

# The libraries are static, so their users link what they were built with.
set(optional_packages "")
get_property(found GLOBAL PROPERTY PACKAGES_FOUND)
foreach(package CUDAToolkit EXPAT OpenCL)
  if(package IN_LIST found)
    list(APPEND optional_packages ${package})
  endif()
endforeach()
include(CMakePackageConfigHelpers)
configure_file(cmake/LehmannConfig.cmake.in package/LehmannConfig.cmake @ONLY)
write_basic_package_version_file(package/LehmannConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/Lehmann COMPONENT development)
install(EXPORT Lehmann NAMESPACE Lehmann:: FILE LehmannTargets.cmake DESTINATION lib/cmake/Lehmann
        COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Lehmann project")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL programs development)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME lehmann)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "openmpi-bin, python3-matplotlib, python3-scipy")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "python3-obspy, python3-mpi4py")
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The programs, the Python package and the manual.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME liblehmann-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "lehmann (= ${PROJECT_VERSION})" libopenmpi-dev libhdf5-dev
       libnetcdf-dev libfmt-dev nlohmann-json3-dev libeigen3-dev libexpat1-dev ocl-icd-opencl-dev)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C++ libraries and their headers, for find_package(Lehmann).")
include(CPack)
