file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
lehmann_library(app SOURCES ${sources} USES lehmann_formats PRIVATE nlohmann_json::nlohmann_json)

# Commands register themselves, so they are part of the program: a linker would leave them in a library.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(lehmann main.cpp ${commands})
target_link_libraries(lehmann PRIVATE lehmann_app CLI11::CLI11)
# Parsing a command line takes no time, but optimising its parser takes a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# SPECFEM3D_GLOBE's programs, as scripts in `folder` that start the lehmann beside them, or else `otherwise`.
function(lehmann_launchers folder otherwise)
  string(REPLACE "'" "'\\''" otherwise "${otherwise}")
  foreach(name xmeshfem3D xspecfem3D xcombine_sem xsum_kernels xclip_sem xsmooth_sem xsmooth_laplacian_sem
               xcombine_vol_data_vtk xcombine_vol_data_vtu xinterpolate_model xadd_model_iso xadd_model_tiso
               xadd_model_tiso_iso xadd_model_tiso_cg xaddition_sem xdifference_sem)
    file(REMOVE ${folder}/${name}) # never write through a link
    configure_file(launcher.sh.in ${folder}/${name} @ONLY USE_SOURCE_PERMISSIONS)
  endforeach()
endfunction()
lehmann_launchers(${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lehmann)
lehmann_launchers(${PROJECT_BINARY_DIR}/launchers lehmann) # to be installed
