soden_test(
  risk
  SOURCES audit_test.cpp corrections_test.cpp learning_test.cpp policy_test.cpp watch_test.cpp
  LIBRARIES soden_stories soden_risk soden_store)
set_target_properties(test_risk PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test_risk PRIVATE -O0) # The time goes to the processes that it starts.
