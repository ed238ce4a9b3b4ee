find_package(nlohmann_json REQUIRED)
add_library(soden_risk STATIC allowlist.cpp audit.cpp disputes.cpp evaluation.cpp letters.cpp model.cpp policy.cpp
                              watchlist.cpp)
set_target_properties(soden_risk PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_risk PUBLIC soden_replica PRIVATE nlohmann_json::nlohmann_json)
soden_schema(soden_risk risk.capnp)
