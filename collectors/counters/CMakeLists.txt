find_library(WIDESHOT_PFM pfm REQUIRED)

add_library(wideshot_counters STATIC)
wideshot_sources(wideshot_counters)
target_link_libraries(wideshot_counters PUBLIC wideshot_perf wideshot_recording
    PRIVATE wideshot_kernel wideshot_tracefs fmt::fmt ${WIDESHOT_PFM})
