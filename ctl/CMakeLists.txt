add_executable(flagfall check.c city_import.c client.c main.c migrate.c token.c)
target_link_libraries(flagfall PRIVATE io)
