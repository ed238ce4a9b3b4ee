find_package(CLI11 REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
add_library(soden_scenarios STATIC scenario_file.cpp settings.cpp words.cpp)
target_compile_options(soden_scenarios PRIVATE -O1)
target_link_libraries(soden_scenarios PUBLIC soden_terminal PRIVATE PkgConfig::toml)

add_executable(
  soden-sim
  command_line.cpp compare.cpp compare_report.cpp experiments_command.cpp experiments_report.cpp
  fuzz.cpp jobs.cpp main.cpp page_file.cpp run_command.cpp run_page.cpp summary.cpp)
set_target_properties(soden-sim PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# CLI11 is slow to compile, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
target_compile_options(soden-sim PRIVATE -O1)
target_compile_definitions(soden-sim PRIVATE SODEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(soden-sim PRIVATE soden_sim_engine soden_experiments soden_report soden_scenarios CLI11::CLI11)
add_dependencies(programs soden-sim)
