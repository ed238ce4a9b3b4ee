soden_library(soden_replica)
target_link_libraries(soden_replica PUBLIC soden_gossip soden_identifiers soden_store soden::filter Threads::Threads)
soden_schema(soden_replica replica.capnp)
