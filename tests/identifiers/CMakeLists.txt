find_library(phonenumber_library phonenumber REQUIRED)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
soden_test(identifiers SOURCES canonical_test.cpp dates_test.cpp property_test.cpp
           LIBRARIES soden_identifiers ${phonenumber_library} PkgConfig::protobuf)
