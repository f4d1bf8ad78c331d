if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    message(STATUS "MPI is not recorded on ${CMAKE_SYSTEM_PROCESSOR}")
    return()
endif()

add_library(wideshot_mpi OBJECT)
wideshot_sources(wideshot_mpi module)
wideshot_inside_programs(wideshot_mpi)
target_sources(wideshot_probe PRIVATE $<TARGET_OBJECTS:wideshot_mpi>)
target_link_options(wideshot_probe PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/symbols.map)

pkg_check_modules(WIDESHOT_OPENMPI QUIET ompi-c)
pkg_check_modules(WIDESHOT_MPICH QUIET mpich)
add_subdirectory(module)
