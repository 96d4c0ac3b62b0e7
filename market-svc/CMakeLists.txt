file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.c)
add_library(market-core STATIC ${core_sources})
target_include_directories(market-core PUBLIC .)
target_link_libraries(market-core PUBLIC api)

flagfall_daemon(market-svc market-core)
