# For a target that ends up inside users' programs. It may need only libc, as they may bring their own libstdc++, and
# a sanitizer's library works only where the program has it too.
function(wideshot_inside_programs target)
    set_target_properties(${target} PROPERTIES
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE -fno-sanitize=all -U_GLIBCXX_ASSERTIONS
        $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics>)
    target_link_options(${target} PRIVATE
        -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,-z,defs,--gc-sections)
endfunction()

# The MPI and OpenMP layers add their object libraries to it, and their modules link to it.
add_library(wideshot_probe SHARED ../recording/record_writer.cpp)
wideshot_sources(wideshot_probe symbols_module)
wideshot_inside_programs(wideshot_probe)
set_target_properties(wideshot_probe PROPERTIES OUTPUT_NAME wideshot)

add_subdirectory(symbols_module)
add_dependencies(wideshot_probe wideshot_probe_symbols)

configure_file(wideshot.h ${PROJECT_BINARY_DIR}/include/wideshot.h COPYONLY)
include(Header.cmake)
