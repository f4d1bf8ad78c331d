# The target `tidy` runs clang-tidy on each source that has not passed since it, a header of it or the rules changed.
set(folders app loaders model resources tests views)
list(TRANSFORM folders APPEND /*.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folders})
set(stamps "")
foreach(source IN LISTS sources)
    string(REPLACE / . stamp ${source})
    set(stamp tidy-passed/${stamp})
    # clang-tidy drops the usual options for a dependency file, but not these.
    set(list_headers -Wp,-dependency-file,${PROJECT_BINARY_DIR}/${stamp}.d,-MT,${stamp})
    add_custom_command(OUTPUT ${stamp}
        COMMAND clang-tidy-19 -p . --quiet --extra-arg=-fno-caret-diagnostics --extra-arg=${list_headers}
                ${PROJECT_SOURCE_DIR}/${source}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS ${source} .clang-tidy
        DEPFILE ${PROJECT_BINARY_DIR}/${stamp}.d
        COMMENT "Linting ${source}"
        VERBATIM)
    list(APPEND stamps ${stamp})
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tidy-passed)
add_custom_target(tidy DEPENDS ${stamps})
# Tests include the files that moc writes.
add_dependencies(tidy autogen)
