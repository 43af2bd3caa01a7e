install(TARGETS quern)
