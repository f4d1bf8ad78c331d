add_subdirectory(commands)
add_subdirectory(index)

add_library(wideshot_app STATIC)
wideshot_sources(wideshot_app commands index)
set_target_properties(wideshot_app PROPERTIES AUTOMOC ON)
target_compile_definitions(wideshot_app PRIVATE WIDESHOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(wideshot_app PUBLIC wideshot_commands wideshot_views PRIVATE Qt6::DBus)

add_executable(wideshot-qt qt_main.cpp)
target_link_libraries(wideshot-qt PRIVATE wideshot_app)

add_executable(wideshot main.cpp)
target_link_libraries(wideshot PRIVATE wideshot_commands)
add_dependencies(wideshot wideshot-qt wideshot-collect)

wideshot_install_program(wideshot)
install(TARGETS wideshot-qt DESTINATION ${WIDESHOT_PRIVATE_DIR}/bin COMPONENT wideshot)
wideshot_install_manual(wideshot wideshot)
wideshot_install_copyright(wideshot)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${WIDESHOT_DOC_DIR}/wideshot COMPONENT wideshot)
install(DIRECTORY ../docs DESTINATION ${WIDESHOT_DOC_DIR}/wideshot COMPONENT wideshot
    FILES_MATCHING REGEX "\\.(md|png|svg)$")
