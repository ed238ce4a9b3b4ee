add_library(soden_child STATIC child.cpp)
target_link_libraries(soden_child PUBLIC soden_keys)
