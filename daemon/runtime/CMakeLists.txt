add_library(soden_folder STATIC backup.cpp folder.cpp new_file.cpp passphrase.cpp)
target_link_libraries(soden_folder PUBLIC soden_config soden_store PRIVATE soden_address OpenSSL::Crypto)

add_library(soden_runtime STATIC api_servers.cpp thread_workers.cpp writer.cpp)
target_link_libraries(soden_runtime PUBLIC soden_folder soden_http soden_redis PRIVATE soden_transport)
