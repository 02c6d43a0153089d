lehmann_library(io USES lehmann_base PRIVATE HDF5::HDF5)
