# One Debian package for each component. dpkg-shlibdeps finds the libraries that are linked; the rest is named here.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Wideshot maintainers <maintainers@users.noreply.wideshot.example>"
    CACHE STRING "The maintainer of the Debian packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "") # each package has its own
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/FollowPolicy.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_WIDESHOT_PACKAGE_NAME wideshot)
# libarchive, libxlsxwriter and Qt's platform plugins are loaded at need.
# The plugin for SVG icons is in the linked libqt6svg6.
set(CPACK_DEBIAN_WIDESHOT_PACKAGE_DEPENDS
    "wideshot-collect (= ${PROJECT_VERSION}), libarchive13, libxlsxwriter4, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_WIDESHOT_PACKAGE_RECOMMENDS qt6-wayland)
set(CPACK_DEBIAN_WIDESHOT_PACKAGE_SUGGESTS wideshot-index)
set(CPACK_DEBIAN_WIDESHOT_DESCRIPTION "viewer that shows where a parallel program's time went
Wideshot opens traces and profiles of MPI, OpenMP and PyTorch programs, and
names the cause of lost time: which rank is late, in which function, and what
that costs the others. It has a window and a command line, and both export
pictures and tables.")

set(CPACK_DEBIAN_WIDESHOT-COLLECT_PACKAGE_NAME wideshot-collect)
set(CPACK_DEBIAN_WIDESHOT-COLLECT_DESCRIPTION "recorder of parallel programs for Wideshot
The collector records an unchanged program with its MPI calls, OpenMP regions,
counters and kernel time. It works with whichever of Open MPI and MPICH the
program uses, and needs neither of them, nor Qt, so it suits compute nodes.

It comes with wideshot.h, the header for a program's own regions and counters.")

set(CPACK_DEBIAN_WIDESHOT-INDEX_PACKAGE_NAME wideshot-index)
set(CPACK_DEBIAN_WIDESHOT-INDEX_PACKAGE_RECOMMENDS mpi-default-bin)
set(CPACK_DEBIAN_WIDESHOT-INDEX_DESCRIPTION "MPI program that converts large traces for Wideshot
It converts a run to one .wshot file, spread over the ranks of an MPI job.
Wideshot opens such a file at once, however large it is.")

# Offers no target package_source, which would pack whatever lies in the checkout. `./dev package` makes that archive.
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CMakeFiles/CPackSourceConfig.cmake)
include(CPack)
