find_package(ICU REQUIRED COMPONENTS uc)

target_sources(soden_syntax PRIVATE declare.cpp)
target_sources(soden PRIVATE build.cpp change.cpp combine.cpp entries.cpp files.cpp query.cpp values.cpp describe.cpp)
target_link_libraries(soden PRIVATE soden::filter ICU::uc)
