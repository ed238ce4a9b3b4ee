pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET simdjson)

set(preact ${PROJECT_SOURCE_DIR}/node_modules/preact/dist/preact.mjs)
if(NOT EXISTS ${preact})
  message(FATAL_ERROR "The console needs Preact: run scripts/install-node-modules")
endif()

function(embed name path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} content)
  set(embedded_files "${embedded_files}{\"${name}\", R\"embedded(${content})embedded\"}," PARENT_SCOPE)
endfunction()
embed(openapi.json ${CMAKE_CURRENT_SOURCE_DIR}/openapi.json)
embed(console/preact.js ${preact})
file(GLOB_RECURSE console CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/daemon ../console/*)
foreach(name ${console})
  embed(${name} ${PROJECT_SOURCE_DIR}/daemon/${name})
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
