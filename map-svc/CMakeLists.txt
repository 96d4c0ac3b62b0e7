flagfall_daemon(map-svc travel)
