# Writes the systemd units, nginx's api.conf and the scripts' paths. All of them name the prefix, so
# this runs during the install, when that is known.

set(units lib/systemd/system)
set(module lib/flagfall/flagfall-buckets.so)
foreach(folder bin data docs units module)
    cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/" NORMALIZE)
    cmake_path(ABSOLUTE_PATH ${folder} NORMALIZE)
endforeach()
file(READ ${deploy}/systemd/sandbox.conf sandbox)

macro(install_note path)
    message(STATUS "Installing: $ENV{DESTDIR}${path}")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
endmacro()

# Installs a template of deploy/, with each @name@ replaced by the variable of that name.
macro(install_filled template path)
    install_note("${path}")
    configure_file("${deploy}/${template}" "$ENV{DESTDIR}${path}" @ONLY NO_SOURCE_PERMISSIONS)
endmacro()

install_filled(system/paths.sh.in "${data}/scripts/paths.sh")
execute_process(COMMAND "${deploy}/nginx/make-api-conf" "${data}/web" "/etc/flagfall/tiles*.conf"
                OUTPUT_VARIABLE api_conf COMMAND_ERROR_IS_FATAL ANY)
install_note("${data}/nginx/api.conf")
file(WRITE "$ENV{DESTDIR}${data}/nginx/api.conf" "${api_conf}")
file(CHMOD "$ENV{DESTDIR}${data}/nginx/api.conf" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
install_filled(systemd/flagfall.target "${units}/flagfall.target")
install_filled(systemd/flagfall-redis.service.in "${units}/flagfall-redis.service")
install_filled(systemd/flagfall-certificate.service.in "${units}/flagfall-certificate.service")
foreach(program IN LISTS daemons)
    # A daemon that needs more than the template gives has a file of its own, which is appended.
    set(own "")
    if(EXISTS "${deploy}/systemd/${program}.conf")
        file(READ "${deploy}/systemd/${program}.conf" own)
    endif()
    string(REGEX REPLACE "-svc$" "" daemon ${program})
    string(CONCAT unit "${units}/flagfall-${program}" "@" ".service")
    install_filled(systemd/daemon.service.in "${unit}")
endforeach()
