pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET simdjson)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} openapi.json ../console/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
foreach(path ${embedded})
  file(READ ${path} content)
  string(REPLACE "../" "" name ${path})
  string(APPEND embedded_files "{\"${name}\", R\"embedded(${content})embedded\"},")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)
add_library(soden_embedded STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)

# What a client shares.
add_library(soden_http_messages STATIC http.cpp)
target_link_libraries(soden_http_messages PUBLIC fmt::fmt)

add_library(soden_http STATIC connection.cpp console.cpp fields.cpp lanes.cpp replies.cpp request.cpp routes.cpp
                              server.cpp upload.cpp)
set_target_properties(soden_http PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_http PUBLIC soden_embedded soden_http_messages soden_json soden_server soden_services
                                        soden_webhooks PkgConfig::simdjson spdlog::spdlog)

# Objects, since the linker would take nothing from an archive of files that only declare themselves.
file(GLOB routes CONFIGURE_DEPENDS routes/*.cpp)
add_library(soden_routes OBJECT ${routes})
set_target_properties(soden_routes PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(soden_routes PRIVATE -O1) # The work is done in the layers below.
set_source_files_properties(routes/checks.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(soden_routes PUBLIC soden_http soden_report PkgConfig::prometheus)
