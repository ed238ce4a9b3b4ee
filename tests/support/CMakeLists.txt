find_package(nlohmann_json REQUIRED)

# Drives the real `soden` program, for tests and benchmarks.
add_library(soden_harness STATIC harness.cpp)
target_link_libraries(soden_harness PUBLIC soden_child soden_client nlohmann_json::nlohmann_json)
target_compile_definitions(soden_harness PRIVATE SODEN_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/soden")
target_compile_options(soden_harness PRIVATE -O1)
add_dependencies(soden_harness soden)

add_library(soden_rude_clients STATIC rude_clients.cpp)
target_link_libraries(soden_rude_clients PUBLIC soden_server)

set(FAKETIME_LIBRARY /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/faketime/libfaketimeMT.so.1 CACHE FILEPATH
    "Moves the calendar of a real daemon")

add_library(real_timers MODULE real_timers.cpp)
add_library(soden_fake_time INTERFACE)
target_compile_definitions(soden_fake_time INTERFACE FAKETIME_LIBRARY="$<TARGET_FILE:real_timers>:${FAKETIME_LIBRARY}")
add_dependencies(soden_fake_time real_timers)
