add_library(soden_chaos_model STATIC model.cpp)
target_link_libraries(soden_chaos_model PUBLIC fmt::fmt)

add_executable(soden-chaos clients.cpp cluster.cpp faults.cpp hosts.cpp main.cpp run.cpp)
target_link_libraries(soden-chaos PRIVATE soden_chaos_model soden_harness soden_rude_clients)
target_compile_options(soden-chaos PRIVATE -O1)
