lehmann_library(formats USES lehmann_adjoint lehmann_fields lehmann_fdtd lehmann_flow)
lehmann_embed(lehmann_formats example_par_file ${PROJECT_SOURCE_DIR}/DATA/Par_file)
lehmann_embed(lehmann_formats example_cmtsolution ${PROJECT_SOURCE_DIR}/DATA/CMTSOLUTION)
lehmann_embed(lehmann_formats example_stations ${PROJECT_SOURCE_DIR}/DATA/STATIONS)
