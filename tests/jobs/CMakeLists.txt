soden_test(jobs SOURCES book_test.cpp disk_test.cpp memory_test.cpp shared_test.cpp text_test.cpp LIBRARIES soden_stories)
target_compile_options(test_jobs PRIVATE -O0) # The time goes to the processes that it starts.
