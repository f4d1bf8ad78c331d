# find_package(Wideshot) gives the target Wideshot::probe, for wideshot.h.
include("${CMAKE_CURRENT_LIST_DIR}/wideshot-targets.cmake")
