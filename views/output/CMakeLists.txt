add_library(wideshot_output STATIC)
wideshot_sources(wideshot_output)
target_link_libraries(wideshot_output PUBLIC wideshot_model
    PRIVATE absl::strings PkgConfig::isal PkgConfig::zstd simdjson::simdjson)
