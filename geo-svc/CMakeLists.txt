file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(geo-core STATIC ${core_sources})
target_include_directories(geo-core PUBLIC .)
target_link_libraries(geo-core PUBLIC api PRIVATE yajl)

add_subdirectory(s2)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(geo-svc ${sources})
target_link_libraries(geo-svc PRIVATE geo-core geo-shape io)
