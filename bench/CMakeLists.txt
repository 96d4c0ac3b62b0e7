add_library(crowd STATIC load/crowd.c)
target_include_directories(crowd PUBLIC load)
target_link_libraries(crowd PUBLIC base)

pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
add_library(caller STATIC load/counts.c load/link.c load/wire.c load/words.c)
target_link_libraries(caller PUBLIC crowd api llhttp PkgConfig::openssl)

add_executable(load load/engine.c load/main.c load/replies.c load/tally.c load/workloads.c)
target_link_libraries(load PRIVATE caller)

add_executable(load-city
    load/city/drivers.c load/city/ledger.c load/city/main.c load/city/riders.c
    load/city/switchboard.c)
target_link_libraries(load-city PRIVATE caller)

add_executable(crowd-places load/places.c)
target_link_libraries(crowd-places PRIVATE crowd)

pkg_check_modules(libevent_extra REQUIRED IMPORTED_TARGET libevent_extra)
add_executable(baseline-plain baselines/plain.c)
target_link_libraries(baseline-plain PRIVATE
    base PkgConfig::hiredis PkgConfig::jansson PkgConfig::libcrypto PkgConfig::libevent_core
    PkgConfig::libevent_extra)

add_executable(baseline-idle baselines/idle.c)
target_link_libraries(baseline-idle PRIVATE base llhttp PkgConfig::libevent_core)

add_executable(baseline-unbatched baselines/unbatched.c)
target_link_libraries(baseline-unbatched PRIVATE crowd geo-core io PkgConfig::hiredis)

add_executable(solver-assign solver/assign.c)
target_link_libraries(solver-assign PRIVATE dispatch-core)

add_executable(solver-round solver/round.c)
target_link_libraries(solver-round PRIVATE dispatch-core)

add_custom_target(benchmarks DEPENDS
    load load-city crowd-places baseline-plain baseline-idle baseline-unbatched solver-round)
