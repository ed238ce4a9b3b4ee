# HTTP on a Unix socket, knowing nothing of nodes. Only this target parses Beast.
add_library(soden_http STATIC http.cpp http_client.cpp http_connection.cpp http_server.cpp)
target_link_libraries(soden_http PUBLIC Boost::headers fmt::fmt Threads::Threads)

find_package(nlohmann_json REQUIRED)
add_library(soden_api STATIC api.cpp changes.cpp checks.cpp controls.cpp json.cpp reports.cpp uploads.cpp)
target_link_libraries(soden_api PUBLIC soden_folder soden_http soden_node soden_tables spdlog::spdlog
                                       nlohmann_json::nlohmann_json)
