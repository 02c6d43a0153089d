lehmann_library(runtime USES lehmann_base)
