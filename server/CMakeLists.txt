add_subdirectory(query)
