# Three layers, each using only those before it: base, api, io.

foreach(layer base api io)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c)
    add_library(${layer} STATIC ${sources})
endforeach()

target_include_directories(base PUBLIC .)
target_link_libraries(base PUBLIC PkgConfig::glib-2.0 m PRIVATE PkgConfig::libcrypto)
target_link_libraries(api PUBLIC base PkgConfig::jansson PRIVATE http_parser)
target_link_libraries(io PUBLIC api PkgConfig::libevent_core
                         PRIVATE PkgConfig::hiredis PkgConfig::libcurl PkgConfig::libpq PkgConfig::libsystemd
                                 PkgConfig::rdkafka)
flagfall_embed(io sql_files DIRECTORY ${PROJECT_SOURCE_DIR}/sql GLOB *.sql)
flagfall_embed(io redis_scripts DIRECTORY ${PROJECT_SOURCE_DIR}/redis GLOB *.lua
               PRELUDE ${PROJECT_SOURCE_DIR}/redis/geo/prelude.lua)
# glibc's allocator is slow when requests are freed in batches. The sanitizers bring their own.
if(NOT FLAGFALL_SANITIZE)
    target_link_libraries(io INTERFACE -Wl,--no-as-needed jemalloc -Wl,--as-needed)
endif()
