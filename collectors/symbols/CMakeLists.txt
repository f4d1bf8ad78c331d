pkg_check_modules(libdw REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

add_library(wideshot_symbols STATIC)
wideshot_sources(wideshot_symbols)
# It ends up inside users' programs, through the probe.
set_target_properties(wideshot_symbols PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(wideshot_symbols PUBLIC PkgConfig::libdw)
