# CPack runs this on the installed components, before it packs them. It does what Debian's policy asks of a package.
function(compress file)
    execute_process(COMMAND gzip -9nf "${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND date -Ru OUTPUT_VARIABLE date COMMAND_ERROR_IS_FATAL ANY)
foreach(package IN LISTS CPACK_COMPONENTS_ALL)
    set(usr "${CPACK_TEMPORARY_DIRECTORY}/${package}/usr")
    set(doc "${usr}/share/doc/${package}")

    file(WRITE "${doc}/changelog" "wideshot (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
        "  * See CHANGELOG.md in the package wideshot.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}")
    compress("${doc}/changelog")
    file(GLOB pages "${usr}/share/man/man1/*.1")
    foreach(page IN LISTS pages)
        compress("${page}")
    endforeach()
    if(EXISTS "${usr}/share/zsh/site-functions")
        file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
    endif()

    if(package STREQUAL wideshot-collect)
        # A package does not move, and pkg-config leaves out a system folder only under its plain name.
        file(READ "${usr}/share/pkgconfig/wideshot.pc" text)
        string(REGEX REPLACE "includedir=[^\n]*" "includedir=/usr/include" text "${text}")
        file(WRITE "${usr}/share/pkgconfig/wideshot.pc" "${text}")
    else()
        # These are compiled in, and their licences ask that their notices come along.
        foreach(library IN ITEMS libcli11 libopen-trace-format2 libprotozero libxxhash)
            if(EXISTS /usr/share/doc/${library}-dev/copyright)
                file(COPY_FILE /usr/share/doc/${library}-dev/copyright "${doc}/notice.${library}")
            endif()
        endforeach()
    endif()
    # CMake finds Debian's MPI in a folder of its own, but the dynamic linker needs no hint.
    if(package STREQUAL wideshot-index)
        file(RPATH_REMOVE FILE "${usr}/bin/wideshot-index")
    endif()
endforeach()
