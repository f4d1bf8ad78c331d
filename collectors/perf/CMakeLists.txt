add_library(wideshot_perf STATIC)
wideshot_sources(wideshot_perf)
