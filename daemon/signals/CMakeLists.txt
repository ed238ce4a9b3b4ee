soden_library(soden_signals)
target_link_libraries(soden_signals PUBLIC soden_guard)
soden_schema(soden_signals signals.capnp)
