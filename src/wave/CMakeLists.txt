lehmann_library(wave USES lehmann_mesher lehmann_cpu lehmann_gpu)
