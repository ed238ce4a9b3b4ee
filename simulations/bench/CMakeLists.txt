add_executable(soden-bench answers.cpp files.cpp main.cpp meters.cpp population.cpp redis.cpp story.cpp)
target_link_libraries(soden-bench PRIVATE soden_harness)
target_compile_options(soden-bench PRIVATE -O1)
