soden_test(
  protocol
  SOURCES disaster_test.cpp gossip_test.cpp membership_test.cpp
  LIBRARIES soden_sim_engine)
