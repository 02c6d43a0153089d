lehmann_library(wave USES lehmann_mesher)
