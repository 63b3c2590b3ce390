add_subdirectory(support)
if(TRACEDECK_TESTS)
  add_subdirectory(unit)
endif()
