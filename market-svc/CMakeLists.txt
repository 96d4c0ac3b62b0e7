file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(market-core STATIC ${core_sources})
target_include_directories(market-core PUBLIC .)
target_link_libraries(market-core PUBLIC api)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(market-svc ${sources})
target_link_libraries(market-svc PRIVATE market-core io)
