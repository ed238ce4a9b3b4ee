soden_library(soden_guard)
target_link_libraries(soden_guard PUBLIC soden_config)
soden_schema(soden_guard asks.capnp)
