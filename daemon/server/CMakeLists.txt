add_library(soden_server STATIC budget.cpp client_stream.cpp listener.cpp memory.cpp socket_server.cpp)
target_link_libraries(soden_server PUBLIC Boost::headers fmt::fmt OpenSSL::SSL Threads::Threads
                      PRIVATE soden_address spdlog::spdlog)
