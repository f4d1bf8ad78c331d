add_library(wideshot_commands STATIC)
wideshot_sources(wideshot_commands)
target_compile_definitions(wideshot_commands PRIVATE WIDESHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(wideshot_commands
    PUBLIC wideshot_control wideshot_loaders wideshot_output wideshot_resources
    PRIVATE absl::strings CLI11::CLI11 simdjson::simdjson)
