# flagfall-buckets.so, the Redis module. It compiles the files that it shares with geo-svc again, for
# itself, so that it brings no library but libm into Redis. They use only the macros of the headers
# of GLib and jansson.

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(shared common/base/geohash.c common/base/point.c geo-svc/core/drivers/record.c
           geo-svc/core/drivers/wire.c geo-svc/core/search/search.c)
list(TRANSFORM shared PREPEND ${PROJECT_SOURCE_DIR}/)

add_library(flagfall-buckets MODULE ${sources} ${shared})
set_target_properties(flagfall-buckets PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_include_directories(flagfall-buckets PRIVATE
    ${PROJECT_SOURCE_DIR}/common ${PROJECT_SOURCE_DIR}/geo-svc ${glib-2.0_INCLUDE_DIRS})
target_link_libraries(flagfall-buckets PRIVATE m)
target_link_options(flagfall-buckets PRIVATE -Wl,--no-undefined)
# A Redis that was built without AddressSanitizer cannot load code that has it.
if(FLAGFALL_SANITIZE)
    target_compile_options(flagfall-buckets PRIVATE -fno-sanitize=address)
    target_link_options(flagfall-buckets PRIVATE -fno-sanitize=address)
endif()

# The unit tests and the fuzzer run the same code under every sanitizer, outside Redis.
add_library(buckets-module STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(buckets-module PUBLIC .)
target_link_libraries(buckets-module PUBLIC geo-core)
