soden_test(
  keys
  SOURCES feed_test.cpp identity_test.cpp message_test.cpp roster_test.cpp voprf_test.cpp
  LIBRARIES soden_child soden_gossip)
target_compile_definitions(test_keys PRIVATE NOBLE_PEER="${CMAKE_CURRENT_SOURCE_DIR}/noble_peer.mjs")
