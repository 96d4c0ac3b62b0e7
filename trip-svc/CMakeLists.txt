add_executable(trip-svc
    census.c deadlines.c person_stream.c handlers.c inputs.c main.c news.c outcomes.c relay.c
    trip_stream.c)
target_link_libraries(trip-svc PRIVATE io)
