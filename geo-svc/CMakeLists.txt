add_library(geo-core STATIC core/geohash.c core/outline.c core/ring.c)
target_include_directories(geo-core PUBLIC .)
target_link_libraries(geo-core PUBLIC base PkgConfig::jansson)

add_subdirectory(s2)
