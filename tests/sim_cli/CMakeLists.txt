soden_test(sim_cli SOURCES compare_test.cpp experiments_test.cpp fuzz_test.cpp run_test.cpp scenario_file_test.cpp
           stories_test.cpp LIBRARIES soden_harness)
target_compile_definitions(test_sim_cli PRIVATE SODEN_SIM_PROGRAM="$<TARGET_FILE:soden-sim>"
                                                SODEN_SCENARIOS="${PROJECT_SOURCE_DIR}/simulations/scenarios")
add_dependencies(test_sim_cli soden-sim)
