file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.c)
add_library(map-core STATIC ${core_sources})
target_include_directories(map-core PUBLIC .)
target_link_libraries(map-core PUBLIC roads)

pkg_check_modules(drawing REQUIRED IMPORTED_TARGET libpng pangocairo)
flagfall_daemon(map-svc map-core travel PkgConfig::drawing)
