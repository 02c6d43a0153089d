add_executable(lehmann main.cpp)
target_link_libraries(lehmann PRIVATE lehmann_formats)
