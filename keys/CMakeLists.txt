add_library(soden_keys STATIC crypto.cpp identity.cpp random.cpp)
target_link_libraries(soden_keys PUBLIC PkgConfig::sodium fmt::fmt Boost::headers)
