# Each test_NAME.c under a folder is one cmocka program, linked with that folder's libraries.

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

function(flagfall_unit_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/test_*.c)
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        target_include_directories(${name} PRIVATE .)
        target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::cmocka)
        add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    endforeach()
endfunction()

flagfall_unit_tests(common api)
flagfall_unit_tests(dispatch dispatch-core)
flagfall_unit_tests(fares fares)
flagfall_unit_tests(geo geo-core geo-shape)
flagfall_unit_tests(market market-core)
flagfall_unit_tests(module buckets-module)
flagfall_unit_tests(roads roads)
flagfall_unit_tests(sim sim-input)
