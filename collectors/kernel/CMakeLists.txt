pkg_check_modules(libtraceevent REQUIRED IMPORTED_TARGET GLOBAL libtraceevent)

# The names of system calls, from the headers of the build.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -E -dM -x c++ -include sys/syscall.h /dev/null
    OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define SYS_[a-z0-9_]+" calls "${macros}")
list(SORT calls)
list(TRANSFORM calls REPLACE "#define SYS_(.+)" "{SYS_\\1, \"\\1\"},")
list(JOIN calls "\n" calls)
file(CONFIGURE OUTPUT system_calls.inc CONTENT "@calls@\n" @ONLY)

add_library(wideshot_kernel STATIC)
wideshot_sources(wideshot_kernel)
target_include_directories(wideshot_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wideshot_kernel PUBLIC wideshot_recording
    PRIVATE wideshot_counters wideshot_perf wideshot_symbols wideshot_tracefs
        PkgConfig::libtraceevent fmt::fmt ${CMAKE_DL_LIBS})

# Without a decoder of x86-64 code, --probe refuses functions that an exception could pass through.
find_library(zydis_library Zydis)
find_path(zydis_headers Zydis/Disassembler.h)
if(zydis_library AND zydis_headers AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_definitions(wideshot_kernel PRIVATE WIDESHOT_ZYDIS)
    target_include_directories(wideshot_kernel SYSTEM PRIVATE ${zydis_headers})
    target_link_libraries(wideshot_kernel PRIVATE ${zydis_library})
endif()
