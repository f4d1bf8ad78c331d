# A user's project, which `check` builds against the installed package.
cmake_minimum_required(VERSION 3.16)
project(User LANGUAGES C)
find_package(Wideshot 1.0 REQUIRED)
add_executable(regions ../collectors/programs/regions.c)
target_link_libraries(regions PRIVATE Wideshot::probe)
