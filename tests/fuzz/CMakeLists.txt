# Each fuzz_NAME.c is one target. With libFuzzer it is a fuzzer; without, a test over its seeds.

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE geo-core geo-shape)
    if(FLAGFALL_FUZZ)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${name} PRIVATE replay.c)
        string(REPLACE fuzz_ ${CMAKE_CURRENT_SOURCE_DIR}/seeds/ seeds ${name})
        add_test(NAME ${name} COMMAND ${name} ${seeds})
    endif()
endforeach()

# This one file of the I/O layer does no I/O, and the target gives it a certificate.
target_sources(fuzz_tls PRIVATE ${PROJECT_SOURCE_DIR}/common/io/sockets/tls.c)
target_link_libraries(fuzz_tls PRIVATE PkgConfig::libssl PkgConfig::libcrypto)
target_sources(fuzz_module PRIVATE module_host.c)
target_link_libraries(fuzz_module PRIVATE buckets-module)
