add_library(
  soden_keys STATIC
  capnp.cpp card.cpp crypto.cpp identity.cpp key_file.cpp keyring.cpp marker.cpp note.cpp random.cpp roster.cpp
  roster_version.cpp siphash_lanes.cpp update.cpp list_key.cpp voprf.cpp)
set_target_properties(soden_keys PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_keys PUBLIC PkgConfig::sodium fmt::fmt Boost::headers)
soden_schema(soden_keys signed.capnp)
