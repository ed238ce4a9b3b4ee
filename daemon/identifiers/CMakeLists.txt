find_package(ICU REQUIRED COMPONENTS uc i18n)
find_library(phonenumber_library phonenumber REQUIRED)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)

soden_library(soden_identifiers)
target_link_libraries(soden_identifiers PUBLIC fmt::fmt PRIVATE ICU::uc ICU::i18n ${phonenumber_library} PkgConfig::protobuf)
