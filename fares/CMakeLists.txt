# Pure arithmetic, with no I/O and no clock. dispatch-svc quotes with it, and trip-svc bills with it.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fares STATIC ${sources})
target_include_directories(fares PUBLIC ..)
target_link_libraries(fares PUBLIC api)
