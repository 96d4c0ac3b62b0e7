flagfall_daemon(trip-svc fares)
