add_library(wideshot_recording STATIC)
wideshot_sources(wideshot_recording)
# It ends up inside users' programs, through the probe.
set_target_properties(wideshot_recording PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(wideshot_recording PRIVATE -fno-exceptions)
