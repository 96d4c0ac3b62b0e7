# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)

set(programs flagfall ${daemons})
set(data ${CMAKE_INSTALL_DATADIR}/flagfall)

add_custom_command(
    OUTPUT man/man1/flagfall.1.gz
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/man-pages ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} man ${daemons}
    DEPENDS ${programs} cmake/man-pages cmake/man-page.awk
    VERBATIM)
add_custom_target(installable ALL DEPENDS man/man1/flagfall.1.gz flagfall-buckets)

install(TARGETS ${programs})
# Redis loads only a file that is executable.
install(TARGETS flagfall-buckets LIBRARY DESTINATION lib/flagfall
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ TYPE MAN)
# The manual's pages keep their places in the tree, so that the links between them hold.
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.yaml PATTERN *.png PATTERN *.svg)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
foreach(part ${daemons} common ctl deploy fares map-import redis roads sim travel)
    install(FILES ${part}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/${part})
endforeach()
# llhttp is compiled into the programs, and its MIT licence asks that its notice go with them.
install(FILES /usr/share/doc/node-llhttp/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/llhttp)
install(PROGRAMS deploy/system/setup deploy/system/restart deploy/system/upgrade deploy/system/certificate
        DESTINATION ${data}/scripts)
install(DIRECTORY deploy/shared/ deploy/system/ DESTINATION ${data}/scripts FILES_MATCHING PATTERN *.sh)
install(FILES deploy/daemons.txt DESTINATION ${data})
install(DIRECTORY sql/setup DESTINATION ${data}/sql)
install(DIRECTORY deploy/monitoring DESTINATION ${data})
install(FILES deploy/nginx/site.conf DESTINATION ${data}/nginx)
install(FILES redis/redis.conf redis/cluster.conf redis/users.acl DESTINATION ${data}/redis)
install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/web/assemble]] [[${PROJECT_BINARY_DIR}/web]]
                              COMMAND_ERROR_IS_FATAL ANY)")
install(DIRECTORY ${PROJECT_BINARY_DIR}/web DESTINATION ${data})
install(CODE "
    set(deploy [[${PROJECT_SOURCE_DIR}/deploy]])
    set(daemons ${daemons})
    set(bin [[${CMAKE_INSTALL_BINDIR}]])
    set(data [[${data}]])
    set(docs [[${CMAKE_INSTALL_DOCDIR}/docs]])
    include([[${PROJECT_SOURCE_DIR}/cmake/install_units.cmake]])")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Flagfall developers <flagfall@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "self-hosted ride-hailing backend")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Daemons that track drivers, quote fares, match rides and keep trips, behind\nnginx, with Redis and PostgreSQL. The command flagfall setup starts them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, curl, fonts-noto-core, libjs-leaflet, openssl, postgresql-client-15 | postgresql-client (>= 15), tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-noto-cjk, nginx, postgresql (>= 15), redis-server (>= 5:7.0)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS prometheus)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/*)
include(CPack)
