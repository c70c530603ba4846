cmake_minimum_required(VERSION 3.22)
project(embed CXX)

find_package(tia REQUIRED)
add_executable(list_affected list_affected.cpp)
target_link_libraries(list_affected PRIVATE tia::selector)
