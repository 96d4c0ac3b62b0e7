# Reads the table of daemons, and says how each is built.

# Sets `daemons` to the programs' names, and writes base/daemon_rows.h, which is the table for C.
function(flagfall_read_daemons table)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
    file(STRINGS ${table} lines REGEX "^[^#]")
    foreach(line IN LISTS lines)
        if(NOT line MATCHES "^([a-z]+) +([0-9]+) +([0-9]+) +([0-9]+) +([a-z_]+|-) +(yes|no) +([0-9]+) +[^ ]")
            message(FATAL_ERROR "This row of ${table} does not fit its columns:\n${line}")
        endif()
        set(name ${CMAKE_MATCH_1})
        set(schema "\"${CMAKE_MATCH_5}\"")
        string(REPLACE "\"-\"" NULL schema "${schema}")
        string(COMPARE EQUAL ${CMAKE_MATCH_6} yes uses_redis)
        string(APPEND rows " \\\n    X(${name}, ${schema}, ${uses_redis}, \"${CMAKE_MATCH_7}\")")
        string(APPEND ports "#define DAEMON_PORT_${name} \"${CMAKE_MATCH_2}\"\n")
        list(APPEND programs ${name}-svc)
    endforeach()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/base/daemon_rows.h @ONLY CONTENT
         "/* Generated from deploy/daemons.txt. */\n#pragma once\n\n#define DAEMON_ROWS(X)@rows@\n\n@ports@")
    set(daemons ${programs} PARENT_SCOPE)
endfunction()

# Builds a daemon from every C file in the calling folder, except those of its core/ library.
#
#   flagfall_daemon(NAME [LIBRARY...])
function(flagfall_daemon name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
    list(FILTER sources EXCLUDE REGEX "^core/")
    add_executable(${name} ${sources})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE ${ARGN} io)
endfunction()
