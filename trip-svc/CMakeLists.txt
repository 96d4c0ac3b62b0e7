flagfall_daemon(trip-svc)
