# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
set(shared ${CMAKE_INSTALL_DATADIR}/heartwatch)

install(TARGETS heartwatch)
install(PROGRAMS heartwatch-watchdog TYPE BIN)
install(FILES systemd/heartwatch.service DESTINATION lib/systemd/system)
install(DIRECTORY ../rules ../dashboards DESTINATION ${shared} PATTERN tests EXCLUDE)
install(DIRECTORY haproxy nginx oauth2-proxy DESTINATION ${shared}/examples)
install(FILES heartwatch.yaml teams.yaml kubernetes/fleet.yaml systemd/agents.yaml
        DESTINATION ${shared}/examples)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md TYPE DOC OPTIONAL)

set(made ${PROJECT_BINARY_DIR}/exporter)
install(FILES ${made}/heartwatch.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/heartwatch.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME heartwatch)
install(FILES ${made}/_heartwatch DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

# Only the package writes to /etc, as only dpkg knows to keep a file that has been edited.
set(package_only DESTINATION /etc/heartwatch COMPONENT conffiles EXCLUDE_FROM_ALL)
install(FILES heartwatch.yaml ${package_only})
install(FILES systemd/environment PERMISSIONS OWNER_READ OWNER_WRITE ${package_only})
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} heartwatch ALL / ${PROJECT_BINARY_DIR}
                                 heartwatch conffiles /)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The heartwatch project")
set(CPACK_PACKAGE_DESCRIPTION "A dead man's switch for fleets of agents, pods and scheduled jobs.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, init-system-helpers, tzdata")
# For heartwatch-watchdog, and on Debian 13 for zones' older names.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "curl, tzdata-legacy")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
include(CPack)
