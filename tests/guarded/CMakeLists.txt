soden_test(
  guarded
  SOURCES accounts_test.cpp bad_member_test.cpp commands_test.cpp disasters_test.cpp features_test.cpp secrecy_test.cpp
  LIBRARIES soden_outsider soden_guard soden_rude_clients)
set_target_properties(test_guarded PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test_guarded PRIVATE -O0) # The time goes to the processes that it starts.
