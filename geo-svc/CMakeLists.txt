add_library(geo-core STATIC
    core/fix_reader.c core/outline.c core/record.c core/report.c core/ring.c core/search.c)
target_include_directories(geo-core PUBLIC .)
target_link_libraries(geo-core PUBLIC api PRIVATE yajl)

add_subdirectory(s2)

add_executable(geo-svc
    arrival.c atlas.c atlas_sync.c batch.c census.c cities.c demand_map.c finder.c keys.c
    locations.c main.c nearby.c outlooks.c positions.c states.c supply.c sweep.c)
target_link_libraries(geo-svc PRIVATE geo-core geo-shape io)
