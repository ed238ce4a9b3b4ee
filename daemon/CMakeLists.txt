# Each folder may include only those before it.
add_subdirectory(identifiers)
add_subdirectory(tables)
add_subdirectory(replica)
add_subdirectory(risk)
add_subdirectory(node)
add_subdirectory(api)
add_subdirectory(cli)
