include(GNUInstallDirs)

# The program writes its own man page, completion and sample settings, so none can fall behind it.
add_custom_command(
  OUTPUT soden.1.gz soden.bash soden.toml
  COMMAND soden --man-page > soden.1
  COMMAND gzip -9nf soden.1
  COMMAND soden --completion > soden.bash
  COMMAND rm -rf sample
  COMMAND soden init --dir sample --name my-bank > /dev/null
  COMMAND install -m 644 sample/soden.toml soden.toml
  COMMAND rm -r sample
  DEPENDS soden)
add_custom_target(soden_extras ALL DEPENDS soden.1.gz soden.bash soden.toml)
add_dependencies(programs soden_extras)

set(made ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME node)
install(TARGETS soden soden-sim)
install(FILES ${made}/soden.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/soden.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME soden)
install(FILES soden.service DESTINATION lib/systemd/system)
install(FILES ${made}/soden.toml alerts.yml nginx.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/soden)
install(DIRECTORY ../simulations/scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/soden)
install(FILES ../README.md ../CONTRIBUTING.md TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(FILES ../node_modules/preact/LICENSE TYPE DOC RENAME copyright.preact)
install(DIRECTORY ../docs TYPE DOC USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} soden node /)
set(CPACK_PACKAGE_CONTACT "The soden authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Shares blacklists between lenders, with no server")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Each lender runs one node. It gossips signed, encrypted updates to the others,\nand answers its own apps from a local copy of every list.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
