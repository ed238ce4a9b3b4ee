soden_test(chaos_model SOURCES model_test.cpp LIBRARIES soden_chaos_model)
