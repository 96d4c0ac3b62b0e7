add_executable(trip-svc
    deadlines.c driver_stream.c handlers.c inputs.c main.c news.c relay.c trip_stream.c)
target_link_libraries(trip-svc PRIVATE io)
