# HTTP on a Unix socket, knowing nothing of nodes. Only this target parses Beast.
add_library(soden_http STATIC http.cpp http_client.cpp http_connection.cpp http_server.cpp)
target_link_libraries(soden_http PUBLIC Boost::headers fmt::fmt Threads::Threads)
