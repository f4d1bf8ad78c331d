add_library(wideshot_loaders STATIC)
wideshot_sources(wideshot_loaders)
target_link_libraries(wideshot_loaders
    PUBLIC wideshot_model
    PRIVATE PkgConfig::isal PkgConfig::otf2 PkgConfig::zstd simdjson::simdjson)
