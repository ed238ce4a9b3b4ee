soden_test(
  protocol
  SOURCES catch_up_test.cpp disaster_test.cpp gossip_test.cpp guarded_test.cpp majority_test.cpp
          membership_test.cpp nightly_test.cpp signals_test.cpp
  LIBRARIES soden_sim_engine)
