find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_path(protozero_headers protozero/pbf_reader.hpp REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive) # loaded only when it is needed
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(otf2 REQUIRED IMPORTED_TARGET otf2)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xlsxwriter REQUIRED xlsxwriter) # loaded only when it is needed
pkg_check_modules(xxhash REQUIRED libxxhash) # used from its header alone
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# libotf2 calls itself several times an event, which is slower through a shared library's tables.
find_library(otf2_archive libopen-trace-format2.a)
if(otf2_archive)
    set_target_properties(PkgConfig::otf2 PROPERTIES INTERFACE_LINK_LIBRARIES ${otf2_archive})
endif()

if(WIDESHOT_WINDOW)
    find_package(CLI11 REQUIRED)
    find_package(PNG REQUIRED)
    find_package(Qt6 6.4 REQUIRED COMPONENTS DBus Widgets PrintSupport Svg)
    find_package(QCustomPlotQt6 REQUIRED)
endif()
if(WIDESHOT_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
    find_package(ZLIB REQUIRED) # packs as DVM does
endif()
