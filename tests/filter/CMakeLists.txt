soden_test(
  filter
  SOURCES basket_test.cpp bloom_test.cpp counting_test.cpp file_test.cpp mcbf_test.cpp scalable_test.cpp
          sizing_test.cpp sparse_test.cpp
  LIBRARIES soden::filter Threads::Threads)
set_target_properties(test_filter PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(test_filter PRIVATE RELEASED_FILTERS="${CMAKE_CURRENT_SOURCE_DIR}/released")
