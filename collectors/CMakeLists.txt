# `cmake -S collectors` builds this folder alone, for hosts without Qt.
cmake_minimum_required(VERSION 3.25)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    file(READ ../CMakeLists.txt top)
    string(REGEX MATCH "project\\(Wideshot VERSION ([0-9.]+)" top "${top}")
    project(Wideshot VERSION ${CMAKE_MATCH_1} LANGUAGES C CXX)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH PROJECT_SOURCE_DIR)
    set(WIDESHOT_UNITY ON)
    set(WIDESHOT_WERROR OFF)
    include(../cmake/Settings.cmake)
endif()

add_subdirectory(recording)
if(DEFINED WIDESHOT_WINDOW AND NOT WIDESHOT_WINDOW)
    return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(control)
add_subdirectory(perf)
add_subdirectory(probe)
add_subdirectory(symbols)
add_subdirectory(tracefs)

# The collector and the libraries that it loads into programs.
add_custom_target(collectors)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(collectors ${targets})
endforeach()
