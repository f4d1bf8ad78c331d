# The wrappers pass every argument on as one word.
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(STATUS "OpenMP is not recorded on ${CMAKE_SYSTEM_PROCESSOR}")
    return()
endif()

add_library(wideshot_openmp OBJECT)
wideshot_sources(wideshot_openmp)
wideshot_inside_programs(wideshot_openmp)
target_sources(wideshot_probe PRIVATE $<TARGET_OBJECTS:wideshot_openmp>)
target_link_options(wideshot_probe PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/symbols.map)
