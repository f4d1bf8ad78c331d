add_subdirectory(recording)
