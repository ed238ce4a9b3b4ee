find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(
  soden_filter STATIC
  algebra.cpp basket.cpp bloom.cpp combined.cpp counting.cpp estimate.cpp key.cpp mcbf.cpp merge_cbf.cpp
  removable.cpp scalable.cpp shape.cpp sizing.cpp sparse.cpp words.cpp)
add_library(soden::filter ALIAS soden_filter)
set_target_properties(soden_filter PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# In a file of its own, the daemon's hot paths are inlined the same whatever else the library gains.
set_source_files_properties(mcbf.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(soden_filter PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(soden_filter SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_features(soden_filter PUBLIC cxx_std_20)
