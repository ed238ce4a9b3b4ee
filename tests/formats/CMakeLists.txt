soden_test(formats SOURCES released_test.cpp LIBRARIES soden_folder soden_harness soden_replica soden_store)
target_compile_options(test_formats PRIVATE -O0)
target_compile_definitions(test_formats PRIVATE RELEASED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
