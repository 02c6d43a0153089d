lehmann_library(earth USES lehmann_base lehmann_io)
lehmann_embed(lehmann_earth ak135f_table data/ak135f.nd)
lehmann_embed(lehmann_earth model_1066a_table data/1066a.nd)
lehmann_embed(lehmann_earth stw105_table data/stw105.card)
lehmann_embed(lehmann_earth etopo20_grid data/etopo20.i16)

if(LEHMANN_NETCDF)
  find_path(NETCDF_INCLUDE_DIR netcdf.h)
  find_library(NETCDF_LIBRARY netcdf)
endif()
if(LEHMANN_NETCDF AND NETCDF_INCLUDE_DIR AND NETCDF_LIBRARY)
  # Only two sources see the definition, so that switching the option does not recompile the rest.
  set_source_files_properties(netcdf_file.cpp netcdf_writer.cpp PROPERTIES COMPILE_DEFINITIONS LEHMANN_HAVE_NETCDF)
  target_include_directories(lehmann_earth SYSTEM PRIVATE ${NETCDF_INCLUDE_DIR})
  target_link_libraries(lehmann_earth PRIVATE ${NETCDF_LIBRARY})

  # For the tests, which write netCDF files of their own.
  add_library(lehmann_netcdf INTERFACE)
  target_compile_definitions(lehmann_netcdf INTERFACE LEHMANN_HAVE_NETCDF)
  target_include_directories(lehmann_netcdf SYSTEM INTERFACE ${NETCDF_INCLUDE_DIR})
  target_link_libraries(lehmann_netcdf INTERFACE ${NETCDF_LIBRARY})
else()
  message(STATUS "Without netCDF: models and topography in that format will be refused")
endif()
