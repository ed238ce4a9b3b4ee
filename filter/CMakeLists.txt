# This folder also builds alone, with none of the daemon's dependencies: cmake -S filter -B build-filter
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  file(READ ../CMakeLists.txt whole_project)
  string(REGEX MATCH "project\\(soden VERSION ([0-9.]+)" whole_project "${whole_project}")
  project(soden VERSION ${CMAKE_MATCH_1} LANGUAGES CXX)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(
  soden_filter STATIC
  algebra.cpp basket.cpp bloom.cpp combined.cpp container.cpp counting.cpp disk.cpp estimate.cpp file.cpp key.cpp
  mcbf.cpp merge_cbf.cpp or_array.cpp removable.cpp scalable.cpp shape.cpp sizing.cpp sparse.cpp words.cpp)
add_library(soden::filter ALIAS soden_filter)
set_target_properties(soden_filter PROPERTIES EXPORT_NAME filter POSITION_INDEPENDENT_CODE ON
                                              UNITY_BUILD_BATCH_SIZE 0)
# In a file of its own, the daemon's hot paths are inlined the same whatever else the library gains.
set_source_files_properties(mcbf.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_features(soden_filter PUBLIC cxx_std_20)
# Position-independent code would otherwise not inline its own functions.
target_compile_options(soden_filter PRIVATE -fno-semantic-interposition)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
target_include_directories(soden_filter PUBLIC $<BUILD_INTERFACE:${root}>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/soden>)
target_include_directories(soden_filter SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/soden)
write_basic_package_version_file(sodenConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS soden_filter EXPORT soden ARCHIVE COMPONENT filter)
install(EXPORT soden NAMESPACE soden:: FILE sodenConfig.cmake DESTINATION ${package_folder} COMPONENT filter)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sodenConfigVersion.cmake DESTINATION ${package_folder} COMPONENT filter)
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/soden/filter COMPONENT filter
        FILES_MATCHING PATTERN *.hpp PATTERN bit_stream.hpp EXCLUDE PATTERN container.hpp EXCLUDE
                       PATTERN sieve.hpp EXCLUDE)
