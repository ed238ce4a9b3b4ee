soden_library(soden_store)
target_link_libraries(soden_store PRIVATE PkgConfig::lmdb fmt::fmt soden::filter PUBLIC Threads::Threads)
