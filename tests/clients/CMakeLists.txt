soden_test(clients SOURCES budget_test.cpp conformance_test.cpp uploads_test.cpp
           LIBRARIES soden_harness soden_identifiers soden_rude_clients)
target_compile_options(test_clients PRIVATE -O0) # The time goes to the processes that it starts.
