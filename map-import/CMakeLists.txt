# Makes a map's layers from an OpenStreetMap file. libosmium is only headers, and needs these libraries.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
add_library(map-import STATIC ${sources})
target_link_libraries(map-import PUBLIC roads PRIVATE bz2 expat metis z)
# CMake leaves this out since it is gcc's default, but it is not clang-tidy's.
target_compile_options(map-import PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-std=gnu++17>)
