soden_test(keys SOURCES feed_test.cpp identity_test.cpp message_test.cpp roster_test.cpp LIBRARIES soden_gossip)
