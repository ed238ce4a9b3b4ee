pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.85)

soden_library(soden_webhooks)
target_compile_options(soden_webhooks PRIVATE -O1)
target_link_libraries(soden_webhooks PUBLIC soden_json soden_services PRIVATE PkgConfig::curl spdlog::spdlog)
