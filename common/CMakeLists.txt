# Three layers, each using only those before it: base, api, io.

add_library(base STATIC
    base/arena.c base/clock.c base/embedded.c base/log.c base/point.c base/settings.c
    base/signer.c base/timestamp.c)
target_include_directories(base PUBLIC .)
target_link_libraries(base PUBLIC PkgConfig::glib-2.0 m PRIVATE PkgConfig::libcrypto)
