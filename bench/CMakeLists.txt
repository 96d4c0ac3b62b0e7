# The programs that the benchmarks in suite/ run:
#   load/       three load generators: generator/ for one workload, city/ for a whole city's apps, and
#               phones/ for phones that each hold a TLS connection. They share the HTTP client in
#               client/ and the imaginary drivers of crowd.c
#   baselines/  simpler servers that Flagfall is compared with
#   solver/     dispatch-svc's matching on its own

add_library(crowd STATIC load/crowd.c)
target_include_directories(crowd PUBLIC load)
target_link_libraries(crowd PUBLIC base)

pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
file(GLOB sources CONFIGURE_DEPENDS load/client/*.c)
add_library(load-client STATIC ${sources})
target_link_libraries(load-client PUBLIC crowd api llhttp PkgConfig::openssl)

file(GLOB sources CONFIGURE_DEPENDS load/generator/*.c)
add_executable(load ${sources})
target_link_libraries(load PRIVATE load-client)

file(GLOB sources CONFIGURE_DEPENDS load/city/*.c)
add_executable(load-city ${sources})
target_link_libraries(load-city PRIVATE load-client)

file(GLOB sources CONFIGURE_DEPENDS load/phones/*.c)
add_executable(load-phones ${sources})
target_link_libraries(load-phones PRIVATE load-client)

add_executable(crowd-places load/crowd_places.c)
target_link_libraries(crowd-places PRIVATE crowd)

pkg_check_modules(libevent_extra REQUIRED IMPORTED_TARGET libevent_extra)
add_executable(baseline-plain baselines/plain.c)
target_link_libraries(baseline-plain PRIVATE
    base PkgConfig::hiredis PkgConfig::jansson PkgConfig::libcrypto PkgConfig::libevent_core
    PkgConfig::libevent_extra)

add_executable(baseline-idle baselines/idle.c)
target_link_libraries(baseline-idle PRIVATE base llhttp PkgConfig::libevent_core)

add_executable(baseline-unbatched baselines/unbatched.c)
target_link_libraries(baseline-unbatched PRIVATE crowd geo-core PkgConfig::hiredis)

add_executable(solver-assign solver/assign.c)
target_link_libraries(solver-assign PRIVATE dispatch-core)

add_executable(solver-round solver/round.c)
target_link_libraries(solver-round PRIVATE dispatch-core)

add_custom_target(benchmarks DEPENDS
    load load-city load-phones crowd-places baseline-plain baseline-idle baseline-unbatched solver-round)
