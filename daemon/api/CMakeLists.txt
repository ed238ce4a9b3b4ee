# HTTP on a Unix socket, knowing nothing of nodes. Only this target parses Beast.
add_library(soden_http STATIC http.cpp http_client.cpp http_connection.cpp http_server.cpp socket_server.cpp)
target_link_libraries(soden_http PUBLIC Boost::headers fmt::fmt Threads::Threads)

find_package(nlohmann_json REQUIRED)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET simdjson)
add_library(soden_api STATIC answer_json.cpp api.cpp auditing.cpp changes.cpp checks.cpp controls.cpp corrections.cpp
                             file_intake.cpp json.cpp plain_check.cpp policies.cpp reports.cpp uploads.cpp watching.cpp)
set_target_properties(soden_api PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_api PUBLIC soden_folder soden_http soden_node soden_tables spdlog::spdlog
                                       nlohmann_json::nlohmann_json PRIVATE PkgConfig::simdjson)

add_library(soden_resp STATIC resp.cpp)
target_link_libraries(soden_resp PUBLIC fmt::fmt)

add_library(soden_redis STATIC redis_greetings.cpp redis_server.cpp redis_session.cpp)
target_link_libraries(soden_redis PUBLIC soden_api soden_resp)
