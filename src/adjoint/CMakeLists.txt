lehmann_library(adjoint USES lehmann_wave)
