# Two libraries. travel-core has no I/O and no clock, so the simulator links it too.

file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(travel-core STATIC ${core_sources})
target_include_directories(travel-core PUBLIC ..)
target_link_libraries(travel-core PUBLIC api)

file(GLOB sources CONFIGURE_DEPENDS *.c maps/*.c)
add_library(travel STATIC ${sources})
target_link_libraries(travel PUBLIC travel-core roads io)
