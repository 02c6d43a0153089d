cmake_minimum_required(VERSION 4.4)
project(Client CXX)

find_package(Lehmann 0.2 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE Lehmann::app)
