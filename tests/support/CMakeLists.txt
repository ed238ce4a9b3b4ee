find_package(nlohmann_json REQUIRED)

# Drives the real `soden` program, for tests and benchmarks.
add_library(soden_harness STATIC harness.cpp)
target_link_libraries(soden_harness PUBLIC soden_child soden_client nlohmann_json::nlohmann_json)
target_compile_definitions(soden_harness PRIVATE SODEN_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/soden")
target_compile_options(soden_harness PRIVATE -O1)
add_dependencies(soden_harness soden)

add_library(soden_rude_clients STATIC rude_clients.cpp)
target_link_libraries(soden_rude_clients PUBLIC soden_server)
