lehmann_library(fields USES lehmann_wave)
