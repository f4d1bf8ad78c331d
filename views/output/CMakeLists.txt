add_library(wideshot_output STATIC)
wideshot_sources(wideshot_output)
target_link_libraries(wideshot_output PUBLIC wideshot_model
    PRIVATE absl::strings PkgConfig::isal PkgConfig::zstd simdjson::simdjson)
target_include_directories(wideshot_output SYSTEM PRIVATE ${xlsxwriter_INCLUDE_DIRS})
# Its header defines many macros.
set_source_files_properties(xlsx_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
