pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

add_library(fuzz_targets OBJECT lender_targets.cpp entry.cpp file_targets.cpp filter_targets.cpp guard_targets.cpp
                                peer_targets.cpp signal_targets.cpp signed_targets.cpp
                                stored_targets.cpp text_targets.cpp update_targets.cpp)
target_link_libraries(fuzz_targets PUBLIC soden_folder soden_http soden_resp soden_scenarios soden_tables soden_transport
                                          PkgConfig::zip)
target_compile_options(fuzz_targets PRIVATE -O1)

soden_test(fuzz SOURCES mutation_test.cpp LIBRARIES fuzz_targets)

# scripts/fuzz sets this, along with clang and the flags that instrument every library.
if(SODEN_LIBFUZZER)
  add_executable(soden-fuzz)
  target_link_libraries(soden-fuzz PRIVATE fuzz_targets)
  target_link_options(soden-fuzz PRIVATE -fsanitize=fuzzer)
endif()
