add_library(wideshot_generator STATIC)
wideshot_sources(wideshot_generator)
target_link_libraries(wideshot_generator PUBLIC fmt::fmt wideshot_recording PRIVATE PkgConfig::otf2)
