# The project's only C++. Debian's S2 ships no pkg-config or CMake file.

find_library(S2_LIBRARY s2 REQUIRED)

add_library(geo-shape STATIC shape.cc)
target_link_libraries(geo-shape PUBLIC geo-core PRIVATE ${S2_LIBRARY})
