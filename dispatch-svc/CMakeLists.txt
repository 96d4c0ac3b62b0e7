add_library(dispatch-core STATIC core/fare.c core/match.c core/travel.c)
target_include_directories(dispatch-core PUBLIC .)
target_link_libraries(dispatch-core PUBLIC api)

add_executable(dispatch-svc main.c quote.c ride.c ride_request.c round.c)
target_link_libraries(dispatch-svc PRIVATE dispatch-core io)
