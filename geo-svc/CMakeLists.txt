file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.c)
add_library(geo-core STATIC ${core_sources})
target_include_directories(geo-core PUBLIC .)
target_link_libraries(geo-core PUBLIC api PRIVATE yajl)

add_subdirectory(s2)

flagfall_daemon(geo-svc geo-core geo-shape)
