pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
add_library(soden_config STATIC access.cpp config.cpp notice_config.cpp policy_config.cpp)
target_link_libraries(soden_config PUBLIC soden_risk PRIVATE soden_address PkgConfig::toml)
