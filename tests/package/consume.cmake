function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILT} --component filter --prefix ${WORK}/installed)
file(RENAME ${WORK}/installed ${WORK}/moved) # A package must not depend on where it was installed.

# Including them all shows that none needs a header that was left behind.
file(GLOB headers RELATIVE ${WORK}/moved/include/soden ${WORK}/moved/include/soden/filter/*.hpp)
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
file(WRITE ${WORK}/all_headers.cpp ${headers})

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/build -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${WORK}/moved -DCMAKE_CXX_COMPILER=${COMPILER}
    "-DCMAKE_CXX_FLAGS=${FLAGS} -O0" -DMORE_SOURCES=${WORK}/all_headers.cpp)
run(${CMAKE_COMMAND} --build ${WORK}/build)
run(${WORK}/build/consumer ${WORK}/names.filter)
