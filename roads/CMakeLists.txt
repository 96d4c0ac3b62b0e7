# The street graph and its searches: a library with no I/O and no clock.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(roads STATIC ${sources})
target_include_directories(roads PUBLIC ..)
target_link_libraries(roads PUBLIC base)
# Rounding and square roots become single instructions.
target_compile_options(roads PRIVATE -fno-math-errno)
