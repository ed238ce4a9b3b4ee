# The verbs of stories about several real daemons, which other suites use too.
add_library(soden_stories STATIC consortium.cpp)
target_link_libraries(soden_stories PUBLIC soden_harness soden_folder Boost::unit_test_framework)
target_link_libraries(soden_stories PRIVATE soden_fake_time)
target_compile_definitions(soden_stories PUBLIC RELEASED_PROGRAM="${PROJECT_SOURCE_DIR}/.cache/release/soden")
target_compile_options(soden_stories PRIVATE -O0)

add_library(soden_outsider STATIC outsider.cpp)
target_link_libraries(soden_outsider PUBLIC soden_stories soden_replica soden_store soden_transport)
target_compile_options(soden_outsider PRIVATE -O0)

soden_test(
  consortium
  SOURCES addresses_test.cpp bad_member_test.cpp disasters_test.cpp freshness_test.cpp
          membership_test.cpp recovery_test.cpp secrecy_test.cpp sharing_test.cpp upgrade_test.cpp
  LIBRARIES soden_outsider)
set_target_properties(test_consortium PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(test_consortium PRIVATE -O0) # The time goes to the processes that it starts.

# Two halves, which ctest runs side by side.
add_test(NAME consortium_troubles COMMAND test_consortium --run_test=disasters,addresses,recovery --log_level=message)
set_tests_properties(consortium_troubles PROPERTIES TIMEOUT 900)
set_tests_properties(consortium PROPERTIES ENVIRONMENT "BOOST_TEST_RUN_FILTERS=!disasters,addresses,recovery")
