add_library(
  soden_gossip STATIC
  branch_relay.cpp catch_up.cpp council.cpp council_refounding.cpp dialer.cpp feed.cpp feed_exchange.cpp
  feed_comparison.cpp gossip.cpp links.cpp messages.cpp note_board.cpp presence.cpp repeats.cpp spanning_tree.cpp)
set_target_properties(soden_gossip PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_gossip PUBLIC soden_keys)
soden_schema(soden_gossip messages.capnp)
