# Installs the filter component, and builds and runs another project against it.
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
add_test(
  NAME package
  COMMAND ${CMAKE_COMMAND} -DBUILT=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
          -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS_${build_type}}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake)
