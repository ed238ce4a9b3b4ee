add_library(soden_child STATIC child.cpp)
target_link_libraries(soden_child PUBLIC soden_keys)

find_package(CLI11 REQUIRED)
add_executable(
  soden
  arguments.cpp check.cpp console.cpp damage_guard.cpp demo.cpp lists.cpp main.cpp members.cpp recovery.cpp
  remote.cpp run.cpp screen.cpp setup.cpp status.cpp)
set_target_properties(soden PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# CLI11 is slow to compile, and runs once.
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
target_compile_options(soden PRIVATE -O1)
target_compile_definitions(soden PRIVATE SODEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(soden PRIVATE soden_api soden_child soden_redis CLI11::CLI11)
add_dependencies(programs soden)
