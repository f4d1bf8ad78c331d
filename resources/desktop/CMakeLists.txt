# The desktop entry offers to open every type that wideshot.xml defines.
file(STRINGS wideshot.xml mime_types REGEX "<mime-type ")
list(TRANSFORM mime_types REPLACE ".*\"(.+)\".*" "\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wideshot.xml)
configure_file(wideshot.desktop.in wideshot.desktop @ONLY)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wideshot.desktop DESTINATION ${data}/applications COMPONENT wideshot)
install(FILES wideshot.xml DESTINATION ${data}/mime/packages COMPONENT wideshot)
install(FILES ../icons/wideshot.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT wideshot)
