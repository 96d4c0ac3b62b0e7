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
