find_package(CLI11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

# What the tests and simulations share.
add_library(soden_child STATIC child.cpp)
target_link_libraries(soden_child PUBLIC soden_keys)
add_library(soden_client STATIC client/http_client.cpp)
target_link_libraries(soden_client PUBLIC soden_http_messages soden_server)
add_library(soden_terminal STATIC terminal.cpp)
target_link_libraries(soden_terminal PUBLIC soden_json)

# CLI11 is slow to compile, so only these files see it.
add_library(soden_syntax STATIC command.cpp manual.cpp syntax.cpp)
target_link_libraries(soden_syntax PRIVATE CLI11::CLI11 soden_tables)

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp filter/*.cpp)
add_executable(soden client/changes.cpp client/remote.cpp client/upload.cpp damage_guard.cpp guard_text.cpp logging.cpp
               main.cpp ${commands})
set_target_properties(soden PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden PRIVATE soden_child soden_client soden_routes soden_runtime soden_syntax soden_terminal ICU::uc
                                    PkgConfig::systemd)
add_dependencies(programs soden)

# Not -O0: the linker keeps the first copy of each inline function, std::string's among them, and every check would run
# unoptimised ones.
foreach(target soden soden_syntax soden_terminal)
  target_compile_options(${target} PRIVATE -O1)
  target_compile_definitions(${target} PRIVATE SODEN_VERSION="${PROJECT_VERSION}")
endforeach()
