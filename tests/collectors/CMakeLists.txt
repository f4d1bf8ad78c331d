add_library(wideshot_recording_test STATIC recording_test.cpp)
target_compile_definitions(wideshot_recording_test PRIVATE QT_NO_EMIT WIDESHOT_BUILD="${PROJECT_BINARY_DIR}")
target_compile_options(wideshot_recording_test PRIVATE -O0)
target_link_libraries(wideshot_recording_test PUBLIC wideshot_loaders wideshot_control wideshot_recording Qt6::Core
    wideshot_counters wideshot_kernel wideshot_symbols)
add_dependencies(wideshot_recording_test wideshot-collect)
wideshot_tests(collectors wideshot_recording_test)

find_package(Threads REQUIRED)

# A program that `test` records, from a source in programs/. Its target is program_NAME, and further arguments are
# options for the compiler.
function(wideshot_test_program test name source)
    add_executable(program_${name} programs/${source})
    set_target_properties(program_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
    target_include_directories(program_${name} PRIVATE ${PROJECT_BINARY_DIR}/include)
    target_compile_options(program_${name} PRIVATE ${ARGN})
    target_link_libraries(program_${name} PRIVATE Threads::Threads)
    add_dependencies(${test} program_${name})
endfunction()

wideshot_test_program(tst_collect subject subject.c -finstrument-functions)
wideshot_test_program(tst_collect sanitized_subject subject.c -fsanitize=address)
target_link_options(program_sanitized_subject PRIVATE -fsanitize=address)
if(NOT WIDESHOT_SANITIZE)
    wideshot_test_program(tst_collect static_subject subject.c)
    target_link_options(program_static_subject PRIVATE -static)
endif()
add_subdirectory(programs/mpi)

wideshot_test_program(tst_counters usage usage.c -fno-sanitize=all)
target_link_options(program_usage PRIVATE -fno-sanitize=all)

# Each compiler builds these with its own runtime for OpenMP. The test skips those that are missing.
function(wideshot_openmp_program compiler output source)
    set(path ${PROJECT_BINARY_DIR}/tests/programs/${output})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/${source})
    if(compiler)
        add_custom_command(OUTPUT ${path} COMMAND ${compiler} -O2 -g -fopenmp ${ARGN} ${source} -o ${path}
            DEPENDS ${source} program_usage VERBATIM)
        target_sources(programs_openmp PRIVATE ${path})
    endif()
endfunction()

find_program(WIDESHOT_GCC gcc)
find_program(WIDESHOT_CLANG clang-14)
add_custom_target(programs_openmp)
add_dependencies(tst_openmp programs_openmp program_usage)
wideshot_openmp_program(${WIDESHOT_GCC} constructs_gcc constructs.c)
wideshot_openmp_program(${WIDESHOT_GCC} constructs_gcc.so constructs.c -shared -fPIC -DAS_LIBRARY -Wl,-Bsymbolic)
wideshot_openmp_program(${WIDESHOT_CLANG} constructs_clang constructs.c)
wideshot_openmp_program(${WIDESHOT_CLANG} ompt_tool.so ompt_tool.c -shared -fPIC)

# The probe's programs bring their own allocator and jump out of signal handlers, which sanitizers do not stand.
function(wideshot_probe_program name source)
    wideshot_test_program(tst_probe ${name} ${source} -fno-sanitize=all ${ARGN})
    target_link_options(program_${name} PRIVATE -fno-sanitize=all)
endfunction()
wideshot_probe_program(instrumented instrumented.c -finstrument-functions -O2 -g)
wideshot_probe_program(instrumented_fixed instrumented.c -finstrument-functions -O0 -fno-pic)
target_link_options(program_instrumented_fixed PRIVATE -no-pie)
wideshot_probe_program(instrumented_allocator instrumented_allocator.c -finstrument-functions -fno-builtin)
wideshot_probe_program(instrumented_classes instrumented_classes.cpp -finstrument-functions)
wideshot_probe_program(regions regions.c -std=c99 -pedantic -Wall -Wextra -Werror)
wideshot_probe_program(regions_disabled regions.c -std=c99 -pedantic -Wall -Wextra -Werror -DWIDESHOT_DISABLE)
foreach(own one two)
    add_library(library_${own} MODULE programs/instrumented_library.c)
    set_target_properties(library_${own} PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
    target_include_directories(library_${own} PRIVATE ${PROJECT_BINARY_DIR}/include)
    target_compile_options(library_${own} PRIVATE -fno-sanitize=all -finstrument-functions -DOWN=${own})
    target_link_options(library_${own} PRIVATE -fno-sanitize=all)
    add_dependencies(tst_probe library_${own})
endforeach()

wideshot_test_program(tst_kernel_recording kernel_work kernel_work.cpp -O2 -fomit-frame-pointer)
wideshot_test_program(tst_kernel_recording kernel_work_instrumented kernel_work.cpp -O2 -finstrument-functions)
