lehmann_library(physics USES lehmann_runtime PRIVATE Eigen3::Eigen)
