add_library(soden_experiments STATIC algebra.cpp distance.cpp experiments.cpp rates.cpp sharing.cpp variants.cpp)
set_target_properties(soden_experiments PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_experiments PRIVATE soden_filter fmt::fmt)
