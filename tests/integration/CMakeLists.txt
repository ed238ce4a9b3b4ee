# These use soden as other people's tools do: a browser, a spreadsheet, an OpenAPI validator, a webhook's receiver, a shell and dpkg.
foreach(name alerts categories console erasure evidence examples membership openapi phrases procedures screens signals
             staff votes workbooks)
  add_test(NAME ${name} COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "SODEN=$<TARGET_FILE:soden>;SODEN_RELEASED=${PROJECT_SOURCE_DIR}/.cache/release/soden")
endforeach()
if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME debian COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debian.sh ${PROJECT_BINARY_DIR})
endif()
