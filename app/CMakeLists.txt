add_library(wideshot_app STATIC)
wideshot_sources(wideshot_app)
set_target_properties(wideshot_app PROPERTIES AUTOMOC ON)
target_compile_definitions(wideshot_app PRIVATE WIDESHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(wideshot_app PUBLIC wideshot_views wideshot_loaders wideshot_resources PRIVATE absl::strings CLI11::CLI11 Qt6::DBus)

add_executable(wideshot main.cpp)
target_link_libraries(wideshot PRIVATE wideshot_app)
