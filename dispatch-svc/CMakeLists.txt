add_subdirectory(core)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(dispatch-svc ${sources})
target_link_libraries(dispatch-svc PRIVATE dispatch-core io)
