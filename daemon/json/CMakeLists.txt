find_package(nlohmann_json REQUIRED)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET simdjson)
soden_library(soden_json)
target_link_libraries(soden_json PUBLIC soden_core nlohmann_json::nlohmann_json PRIVATE PkgConfig::simdjson)
