soden_library(soden_core)
target_link_libraries(soden_core PUBLIC soden_signals)
soden_schema(soden_core following.capnp)
