# Three layers, each using only those before it: base, api, io.

# Debian has llhttp only as C sources, in the package node-llhttp, so it is compiled in.
find_path(LLHTTP_SOURCES llhttp.c PATHS /usr/share/llhttp REQUIRED)
find_path(LLHTTP_HEADERS llhttp.h PATHS /usr/share/include/llhttp NO_DEFAULT_PATH REQUIRED)
add_library(llhttp STATIC ${LLHTTP_SOURCES}/llhttp.c ${LLHTTP_SOURCES}/api.c ${LLHTTP_SOURCES}/http.c)
target_include_directories(llhttp SYSTEM PUBLIC ${LLHTTP_HEADERS})
# Only in strict mode does this version check every line end. Without that, a proxy and a daemon
# could disagree on where a request ends (CVE-2023-30589).
target_compile_definitions(llhttp PUBLIC LLHTTP_STRICT_MODE=1)
target_compile_options(llhttp PRIVATE -w)

foreach(layer base api io)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c)
    add_library(${layer} STATIC ${sources})
endforeach()

target_include_directories(base PUBLIC .)
target_link_libraries(base PUBLIC PkgConfig::glib-2.0 m PRIVATE PkgConfig::libcrypto)
target_link_libraries(api PUBLIC base PkgConfig::jansson PRIVATE llhttp wslay)
target_link_libraries(io PUBLIC api PkgConfig::libevent_core
                         PRIVATE PkgConfig::hiredis PkgConfig::libcurl PkgConfig::libpq PkgConfig::libssl
                                 PkgConfig::libsystemd PkgConfig::rdkafka)
flagfall_embed(io sql_files DIRECTORY ${PROJECT_SOURCE_DIR}/sql GLOB *.sql EXCLUDE "/sql/(schema|setup/[^/]*)\\.sql$")
flagfall_embed(io redis_scripts DIRECTORY ${PROJECT_SOURCE_DIR}/redis GLOB *.lua)
# glibc's allocator is slow when requests are freed in batches. The sanitizers bring their own.
if(NOT FLAGFALL_SANITIZE)
    target_link_libraries(io INTERFACE -Wl,--no-as-needed jemalloc -Wl,--as-needed)
endif()
