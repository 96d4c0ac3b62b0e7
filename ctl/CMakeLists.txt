file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(flagfall ${sources})
target_include_directories(flagfall PRIVATE .)
target_link_libraries(flagfall PRIVATE io map-import sim-input)

# The path to the installed scripts is relative, so that the prefix can be chosen as late as `cmake --install`.
include(GNUInstallDirs)
file(RELATIVE_PATH scripts ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/flagfall/scripts)
set_source_files_properties(host/setup.c PROPERTIES COMPILE_DEFINITIONS SCRIPTS_FROM_BIN="${scripts}")
