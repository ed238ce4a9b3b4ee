soden_test(filter SOURCES mcbf_test.cpp sizing_test.cpp sparse_test.cpp LIBRARIES soden::filter Threads::Threads)
