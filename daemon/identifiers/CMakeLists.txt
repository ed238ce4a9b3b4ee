find_package(ICU REQUIRED COMPONENTS uc)
find_library(phonenumber_library phonenumber REQUIRED)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)

add_library(soden_identifiers STATIC canonical.cpp composed.cpp dates.cpp forms.cpp identifier.cpp phone.cpp printable.cpp
                                     remarks.cpp tel_link.cpp text.cpp world_email.cpp world_phone.cpp)
target_link_libraries(soden_identifiers PUBLIC fmt::fmt PRIVATE ICU::uc ${phonenumber_library} PkgConfig::protobuf)
