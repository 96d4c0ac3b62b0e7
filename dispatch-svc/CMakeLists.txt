add_subdirectory(core)

flagfall_daemon(dispatch-svc dispatch-core travel)
