add_executable(flagfall backup.c check.c city_import.c client.c erasures.c import.c installed.c main.c
    migrate.c status.c status_print.c status_report.c system.c token.c zone_import.c)
target_link_libraries(flagfall PRIVATE io)

# Relative, so that the prefix can be chosen as late as `cmake --install`.
include(GNUInstallDirs)
file(RELATIVE_PATH scripts ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/flagfall/scripts)
set_source_files_properties(system.c PROPERTIES COMPILE_DEFINITIONS SCRIPTS_FROM_BIN="${scripts}")
