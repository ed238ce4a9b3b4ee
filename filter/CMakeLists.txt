add_library(soden_filter STATIC mcbf.cpp sizing.cpp sparse.cpp zeroed_memory.cpp)
add_library(soden::filter ALIAS soden_filter)
target_include_directories(soden_filter PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(soden_filter PUBLIC cxx_std_20)
