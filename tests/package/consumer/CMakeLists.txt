cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(soden 0.1 REQUIRED)
add_executable(consumer main.cpp ${MORE_SOURCES})
target_link_libraries(consumer PRIVATE soden::filter)
