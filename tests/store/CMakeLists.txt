soden_test(store SOURCES contract_test.cpp lmdb_test.cpp memory_test.cpp packed_test.cpp LIBRARIES soden_store)
