add_executable(rules-probe rules_probe.c)
target_link_libraries(rules-probe PRIVATE dispatch-core)
