soden_test(
  replica
  SOURCES change_test.cpp editor_test.cpp replica_test.cpp
  LIBRARIES soden_replica soden_store Threads::Threads)
