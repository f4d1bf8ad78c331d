# Installs wideshot.h, and the files by which CMake and pkg-config find it.
include(CMakePackageConfigHelpers)
set(output ${CMAKE_CURRENT_BINARY_DIR})
install(FILES wideshot.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT wideshot-collect)

add_library(wideshot_header INTERFACE)
set_target_properties(wideshot_header PROPERTIES EXPORT_NAME probe)
target_link_libraries(wideshot_header INTERFACE ${CMAKE_DL_LIBS})
install(TARGETS wideshot_header EXPORT wideshot-targets
    COMPONENT wideshot-collect INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(package ${CMAKE_INSTALL_DATADIR}/cmake/wideshot)
install(EXPORT wideshot-targets NAMESPACE Wideshot:: DESTINATION ${package} COMPONENT wideshot-collect)
write_basic_package_version_file(wideshot-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES wideshot-config.cmake ${output}/wideshot-config-version.cmake
    DESTINATION ${package} COMPONENT wideshot-collect)

file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(wideshot.pc.in wideshot.pc @ONLY)
install(FILES ${output}/wideshot.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig COMPONENT wideshot-collect)
