# A node with no I/O of its own, which the simulator drives too.
add_library(soden_core STATIC answer.cpp core.cpp core_status.cpp core_votes.cpp standing.cpp)
target_link_libraries(soden_core PUBLIC soden_replica)

add_library(soden_node STATIC desk.cpp dispute_desk.cpp guidance.cpp node.cpp recorder.cpp writer.cpp)
target_link_libraries(soden_node PUBLIC soden_core soden_risk PRIVATE soden_store soden_transport spdlog::spdlog Threads::Threads)

# A node's folder: its settings, its making, its backups.
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
add_library(soden_folder STATIC backup.cpp config.cpp folder.cpp new_file.cpp policy_config.cpp)
target_link_libraries(soden_folder PUBLIC soden_replica soden_store PRIVATE soden_address PkgConfig::toml)
