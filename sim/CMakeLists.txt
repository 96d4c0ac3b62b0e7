# Three libraries, and the three programs that use them. README.md says what each is for.

function(sim_sources variable folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

sim_sources(sources input)
add_library(sim-input STATIC ${sources})
target_include_directories(sim-input PUBLIC .)
target_link_libraries(sim-input PUBLIC base PRIVATE csv)

sim_sources(sources graph)
add_library(sim-graph STATIC ${sources})
target_include_directories(sim-graph PUBLIC .)
target_link_libraries(sim-graph PUBLIC base)

sim_sources(sources fleet)
add_library(sim-fleet STATIC ${sources})
target_include_directories(sim-fleet PUBLIC .)
target_link_libraries(sim-fleet PUBLIC io PRIVATE event_openssl PkgConfig::libssl PkgConfig::libcrypto)

sim_sources(sources demo)
add_executable(demo-fleet ${sources})
target_link_libraries(demo-fleet PRIVATE sim-fleet)
flagfall_embed(demo-fleet demo_files DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/demo GLOB streets.osm)

sim_sources(sources replay)
add_executable(replay ${sources})
target_link_libraries(replay PRIVATE sim-fleet sim-input dispatch-core)

sim_sources(sources simulate)
add_executable(simulate ${sources})
target_link_libraries(simulate PRIVATE dispatch-core map-import sim-graph sim-input travel)
