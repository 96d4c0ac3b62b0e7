file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(trip-svc ${sources})
target_link_libraries(trip-svc PRIVATE io)
