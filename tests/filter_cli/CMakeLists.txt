soden_test(filter_cli SOURCES commands_test.cpp refusals_test.cpp LIBRARIES soden_harness soden::filter)
target_compile_options(test_filter_cli PRIVATE -O0) # The time goes to the processes that it starts.
