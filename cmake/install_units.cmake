# Writes the files that name the prefix. It runs on installing, since only then is that known.

set(units lib/systemd/system)
foreach(folder bin data docs units)
    cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/" NORMALIZE)
    cmake_path(ABSOLUTE_PATH ${folder} NORMALIZE)
endforeach()
file(READ ${deploy}/systemd/sandbox.conf sandbox)

macro(install_filled template path)
    message(STATUS "Installing: $ENV{DESTDIR}${path}")
    configure_file("${deploy}/${template}" "$ENV{DESTDIR}${path}" @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
endmacro()

install_filled(system/paths.sh.in "${data}/scripts/paths.sh")
install_filled(systemd/flagfall.target "${units}/flagfall.target")
install_filled(systemd/flagfall-redis.service.in "${units}/flagfall-redis.service")
foreach(daemon geo trip dispatch market)
    string(CONCAT unit "${units}/flagfall-${daemon}-svc" "@" ".service")
    install_filled(systemd/daemon.service.in "${unit}")
endforeach()
