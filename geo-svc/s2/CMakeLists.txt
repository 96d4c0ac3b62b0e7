# The project's only C++. Debian's S2 ships no pkg-config or CMake file.

find_library(S2_LIBRARY s2 REQUIRED)
pkg_check_modules(absl_str_format REQUIRED IMPORTED_TARGET absl_str_format) # for S2Error

add_library(geo-shape STATIC complexity.cc merge.cc shape.cc)
target_link_libraries(geo-shape PUBLIC geo-core PRIVATE ${S2_LIBRARY} PkgConfig::absl_str_format)

# Abseil's B-tree changes its layout when it sees ASan, and would no longer match the library's.
# This hides the macro; the code is still instrumented.
target_compile_options(geo-shape PRIVATE -U__SANITIZE_ADDRESS__)
if(FLAGFALL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_compile_options(geo-shape PRIVATE "-D__has_feature(name)=0" -Wno-builtin-macro-redefined
                                             -Wno-unknown-warning-option)
endif()

# GCC 12 sees a fault that is not there in Abseil's inlined vector.
target_compile_options(geo-shape PRIVATE -Wno-maybe-uninitialized)
