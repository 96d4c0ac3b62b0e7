file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(dispatch-core STATIC ${sources})
target_include_directories(dispatch-core PUBLIC ..)
target_link_libraries(dispatch-core PUBLIC api fares travel-core)
