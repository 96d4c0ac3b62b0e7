# records reads trip files, with no network. fleet plays drivers and riders over the public API.

add_library(sim-records STATIC
    records/cell.c records/layout.c records/sheet.c records/trip_choice.c records/trip_file.c)
target_include_directories(sim-records PUBLIC .)
target_link_libraries(sim-records PUBLIC base PRIVATE csv)

add_library(sim-fleet STATIC
    fleet/client.c fleet/driver.c fleet/duty.c fleet/fleet.c fleet/merchant.c fleet/path.c fleet/rider.c)
target_include_directories(sim-fleet PUBLIC .)
target_link_libraries(sim-fleet PUBLIC io)

add_executable(demo-fleet demo/main.c demo/streets.c)
target_link_libraries(demo-fleet PRIVATE sim-fleet)
flagfall_embed(demo-fleet demo_files DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/demo GLOB streets.geojson)

add_executable(replay
    replay/audit.c replay/demand.c replay/history.c replay/main.c replay/play.c replay/quality.c
    replay/report.c replay/stage.c replay/stints.c replay/tally.c)
target_link_libraries(replay PRIVATE sim-fleet sim-records dispatch-core)

add_executable(simulate
    simulate/cab.c simulate/graph.c simulate/graph_file.c simulate/main.c simulate/office_advise.c
    simulate/office_match.c simulate/outcome.c simulate/requests.c simulate/table.c
    simulate/world.c)
target_link_libraries(simulate PRIVATE dispatch-core sim-records)
