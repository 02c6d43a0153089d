lehmann_library(mesher USES lehmann_earth)
