add_library(geo-core STATIC core/geohash.c)
target_include_directories(geo-core PUBLIC .)
target_link_libraries(geo-core PUBLIC base)
