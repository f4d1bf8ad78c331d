# Runs while installing, when the prefix is known: makes a relative link in `public_bin` to `name` in `private_bin`.
foreach(folder IN ITEMS private_bin public_bin)
    cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/" NORMALIZE)
    file(MAKE_DIRECTORY "$ENV{DESTDIR}${${folder}}")
    # Either may be a link itself, as ~/.local/bin often is.
    file(REAL_PATH "$ENV{DESTDIR}${${folder}}" real_${folder})
endforeach()
file(RELATIVE_PATH program "${real_public_bin}" "${real_private_bin}/${name}")
message(STATUS "Installing: $ENV{DESTDIR}${public_bin}/${name}")
file(CREATE_LINK "${program}" "${real_public_bin}/${name}" SYMBOLIC)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${public_bin}/${name}")
