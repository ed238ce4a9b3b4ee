soden_library(soden_report)
target_compile_options(soden_report PRIVATE -O1)
target_link_libraries(soden_report PUBLIC soden_risk)
