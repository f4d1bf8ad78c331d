add_library(wideshot_collect STATIC)
wideshot_sources(wideshot_collect)
target_compile_definitions(wideshot_collect PRIVATE WIDESHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(wideshot_collect
    PRIVATE wideshot_control wideshot_counters wideshot_kernel wideshot_recording fmt::fmt)

add_executable(wideshot-collect main.cpp)
target_link_libraries(wideshot-collect PRIVATE wideshot_collect)
