soden_test(redis SOURCES clients_test.cpp commands_test.cpp LIBRARIES soden_harness soden_identifiers soden_rude_clients)
target_compile_options(test_redis PRIVATE -O0) # The time goes to the processes that it starts.
target_compile_definitions(test_redis PRIVATE CLIENTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/clients")
