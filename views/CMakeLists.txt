add_subdirectory(output)

add_library(wideshot_views STATIC)
wideshot_sources(wideshot_views output)
wideshot_precompile(wideshot_views <QApplication> <QBoxLayout> <QKeyEvent> <QMenu> <QPainter> <QToolButton>)
set_target_properties(wideshot_views PROPERTIES AUTOMOC ON)
# Qt's `emit` would break oneTBB's headers.
target_compile_definitions(wideshot_views PUBLIC QT_NO_EMIT)
target_link_libraries(wideshot_views PUBLIC wideshot_output Qt6::Widgets
    PRIVATE PNG::PNG Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(wideshot_views icons PREFIX /icons BASE ${PROJECT_SOURCE_DIR}/resources/icons FILES ${icons})
# Their loops over lines of pixels need the full vectoriser.
set_source_files_properties(timeline/column_raster.cpp timeline/covered_shares.cpp timeline/pixels.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
