# A node with no I/O of its own, which the simulator drives too.
add_library(soden_core STATIC answer.cpp core.cpp core_status.cpp core_votes.cpp standing.cpp)
target_link_libraries(soden_core PUBLIC soden_replica)

add_library(soden_node STATIC node.cpp writer.cpp)
target_link_libraries(soden_node PUBLIC soden_core PRIVATE soden_store soden_transport spdlog::spdlog Threads::Threads)
