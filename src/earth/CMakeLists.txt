lehmann_library(earth USES lehmann_base lehmann_io)
