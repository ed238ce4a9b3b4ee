add_library(soden_child STATIC child.cpp)
target_link_libraries(soden_child PUBLIC soden_keys)

find_package(CLI11 REQUIRED)
# The files that declare commands. CLI11 is slow to compile, and runs once.
add_library(soden_syntax OBJECT arguments.cpp decision_syntax.cpp)
target_compile_options(soden_syntax PRIVATE -O0)
target_link_libraries(soden_syntax PRIVATE CLI11::CLI11)

add_executable(
  soden
  audit.cpp check.cpp console.cpp corrections.cpp damage_guard.cpp demo.cpp lists.cpp main.cpp members.cpp
  policy.cpp recovery.cpp remote.cpp run.cpp screen.cpp setup.cpp status.cpp upload.cpp watch.cpp)
set_target_properties(soden PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(soden PRIVATE -O1)
target_compile_definitions(soden PRIVATE SODEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(soden PRIVATE soden_api soden_child soden_redis soden_syntax)
add_dependencies(programs soden)

add_subdirectory(filter)
