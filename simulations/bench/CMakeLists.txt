find_package(CLI11 REQUIRED)
add_executable(
  soden-bench
  answers.cpp curve_cost.cpp files.cpp guarded.cpp idle.cpp load.cpp main.cpp meters.cpp nights.cpp peers.cpp phones.cpp population.cpp probes.cpp
  records.cpp redis.cpp scale.cpp signals.cpp spread.cpp story.cpp)
set_target_properties(soden-bench PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden-bench PRIVATE CLI11::CLI11 soden_folder soden_harness soden_replica soden_store)
target_link_libraries(soden-bench PRIVATE soden_fake_time)
# All else only drives processes, and is slow to optimise.
target_compile_options(soden-bench PRIVATE -O1)
set_source_files_properties(load.cpp probes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
