add_library(wideshot_collect STATIC)
wideshot_sources(wideshot_collect)
target_compile_definitions(wideshot_collect PRIVATE WIDESHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(wideshot_collect
    PRIVATE wideshot_control $<TARGET_NAME_IF_EXISTS:wideshot_counters> $<TARGET_NAME_IF_EXISTS:wideshot_kernel> wideshot_recording fmt::fmt)

target_sources(wideshot_collect PRIVATE absent_main.cpp)
set_source_files_properties(absent_main.cpp PROPERTIES COMPILE_DEFINITIONS
    "$<$<NOT:$<TARGET_EXISTS:wideshot_counters>>:NO_COUNTERS>;$<$<NOT:$<TARGET_EXISTS:wideshot_kernel>>:NO_KERNEL>")

add_executable(wideshot-collect main.cpp)
target_link_libraries(wideshot-collect PRIVATE wideshot_collect)
