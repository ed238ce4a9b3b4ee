add_subdirectory(engine)
add_subdirectory(bench)
add_subdirectory(chaos)
add_subdirectory(sim)
