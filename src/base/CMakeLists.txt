lehmann_library(base USES fmt::fmt OpenMP::OpenMP_CXX PRIVATE MPI::MPI_CXX Eigen3::Eigen)
target_compile_definitions(lehmann_base PUBLIC LEHMANN_VERSION="${PROJECT_VERSION}")
