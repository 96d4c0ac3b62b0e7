# Three layers, each using only those before it: base, api, io.

add_library(base STATIC
    base/arena.c base/clock.c base/embedded.c base/geohash.c base/heap.c base/log.c base/point.c
    base/printable.c base/settings.c base/signer.c base/timestamp.c)
target_include_directories(base PUBLIC .)
target_link_libraries(base PUBLIC PkgConfig::glib-2.0 m PRIVATE PkgConfig::libcrypto)

add_library(api STATIC
    api/breaker.c api/city.c api/http_reader.c api/json.c api/limiter.c api/metrics.c api/page.c api/problem.c
    api/product.c
    api/schema_read.c api/schema_write.c api/search_terms.c api/token.c api/token_cache.c api/vehicle.c)
target_link_libraries(api PUBLIC base PkgConfig::jansson PRIVATE http_parser)

add_library(io STATIC
    io/command.c io/connection.c io/daemon.c io/dependency.c io/fetch.c io/gate.c io/job.c io/loop.c
    io/peer.c io/postgres.c io/postgres_session.c io/redis.c io/redis_link.c io/redis_subscribe.c
    io/redis_value.c io/request.c io/route_input.c io/router.c io/schema_version.c io/server.c
    io/stream.c io/supervisor.c io/vitals.c io/wire.c io/worker.c)
target_link_libraries(io PUBLIC api PkgConfig::libevent_core
                         PRIVATE PkgConfig::hiredis PkgConfig::libcurl PkgConfig::libpq PkgConfig::libsystemd)
flagfall_embed(io sql_files DIRECTORY ${PROJECT_SOURCE_DIR}/sql GLOB *.sql)
flagfall_embed(io redis_scripts DIRECTORY ${PROJECT_SOURCE_DIR}/redis GLOB *.lua
               PRELUDE ${PROJECT_SOURCE_DIR}/redis/prelude.lua)
# glibc's allocator is slow when requests are freed in batches. The sanitizers bring their own.
if(NOT FLAGFALL_SANITIZE)
    target_link_libraries(io INTERFACE -Wl,--no-as-needed jemalloc -Wl,--as-needed)
endif()
