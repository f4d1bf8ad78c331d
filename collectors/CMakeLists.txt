add_subdirectory(recording)
add_subdirectory(symbols)
add_subdirectory(tracefs)
