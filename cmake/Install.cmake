# What the folders' install rules share. Each component is named after its Debian package.
include(GNUInstallDirs)

# The programs find each other and their libraries by their own real path. So they go to a folder with the build's
# bin/ and lib/, which holds wherever the prefix moves, and only links to them go on the PATH.
set(WIDESHOT_PRIVATE_DIR ${CMAKE_INSTALL_LIBDIR}/wideshot)
set(WIDESHOT_DOC_DIR ${CMAKE_INSTALL_DATAROOTDIR}/doc)

# Libraries outside the system's folders, as on a cluster, are still found after installing.
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING)
    message(STATUS "Man pages and shell completion are left out: they need Python 3.9, and to run the programs")
endif()

add_custom_target(installable ALL) # what is installed, without the tests

# Installs a program, in the component of its name, with a link on the PATH.
function(wideshot_install_program target)
    add_dependencies(installable ${target})
    install(TARGETS ${target} DESTINATION ${WIDESHOT_PRIVATE_DIR}/bin COMPONENT ${target})
    install(CODE "
        set(name ${target})
        set(private_bin [[${WIDESHOT_PRIVATE_DIR}/bin]])
        set(public_bin [[${CMAKE_INSTALL_BINDIR}]])
        include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LinkProgram.cmake]])" COMPONENT ${target})
endfunction()

# Makes a program's man page and its completion for each shell from the --help of the target `helper`.
function(wideshot_install_manual name helper)
    if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING)
        return()
    endif()
    set(writer ${PROJECT_SOURCE_DIR}/resources/manual)
    set(folder ${PROJECT_BINARY_DIR}/manual)
    set(files ${name}.1 ${name} _${name} ${name}.fish)
    set(destinations ${CMAKE_INSTALL_MANDIR}/man1 ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        ${CMAKE_INSTALL_DATADIR}/zsh/site-functions ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
    list(TRANSFORM files PREPEND ${folder}/)
    file(GLOB sources ${writer}/*.*)
    add_custom_command(OUTPUT ${files}
        COMMAND Python3::Interpreter -B ${writer}/write_manual.py
                ${name} ${PROJECT_VERSION} $<TARGET_FILE:${helper}> ${folder}
        DEPENDS ${helper} wideshot-collect ${sources}
        COMMENT "Writing the manual of ${name}"
        VERBATIM)
    add_custom_target(${name}-manual DEPENDS ${files})
    add_dependencies(installable ${name}-manual)
    # Optional, so that a build of the program's target alone can be installed.
    foreach(file destination IN ZIP_LISTS files destinations)
        install(FILES ${file} DESTINATION ${destination} COMPONENT ${name} OPTIONAL)
    endforeach()
endfunction()

function(wideshot_install_copyright component)
    install(FILES ${PROJECT_SOURCE_DIR}/resources/copyright
        DESTINATION ${WIDESHOT_DOC_DIR}/${component} COMPONENT ${component})
endfunction()
