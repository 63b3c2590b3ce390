add_library(fuse MODULE fuse.c)
set_target_properties(fuse PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fuse PRIVATE ${CMAKE_DL_LIBS})
