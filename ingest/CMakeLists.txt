file(GLOB stages CONFIGURE_DEPENDS
  *.c analyses/*.c base/*.c clocks/*.c clocks/constraints/*.c clocks/fit/*.c clocks/logical/*.c
  confine/*.c depend/*.c depend/gpu/*.c depend/threads/*.c
  exchange/*.c model/*.c output/*.c record/*.c states/*.c tables/*.c)
add_library(ingest STATIC ${stages})
target_link_libraries(ingest PUBLIC schema ${CMAKE_DL_LIBS})
# GCC forgets a pragma to unroll a loop if it optimises at link time.
set_source_files_properties(exchange/word_packing.c PROPERTIES COMPILE_OPTIONS -fno-lto)

add_subdirectory(readers)

file(GLOB command CONFIGURE_DEPENDS command/*.c)
list(FILTER command EXCLUDE REGEX "/main.c$")
add_library(command OBJECT ${command})
target_link_libraries(command PUBLIC readers)

add_executable(tracedeck-ingest command/main.c)
target_link_libraries(tracedeck-ingest PRIVATE command)
install(TARGETS tracedeck-ingest)

add_subdirectory(mpi)
