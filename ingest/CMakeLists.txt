file(GLOB stages CONFIGURE_DEPENDS
  *.c base/*.c clocks/*.c clocks/fit/*.c clocks/logical/*.c confine/*.c
  match/*.c model/*.c nest/*.c output/*.c record/*.c spool/*.c summarize/*.c tables/*.c
  waits/*.c)
add_library(ingest STATIC ${stages})
target_link_libraries(ingest PUBLIC schema ${CMAKE_DL_LIBS})

add_subdirectory(readers)

file(GLOB command CONFIGURE_DEPENDS command/*.c)
add_executable(tracedeck-ingest ${command})
target_link_libraries(tracedeck-ingest PRIVATE readers)
install(TARGETS tracedeck-ingest)
