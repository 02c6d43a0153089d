cmake_minimum_required(VERSION 3.22)
project(Client CXX)

find_package(Lehmann 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE Lehmann::app)
