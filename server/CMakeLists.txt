add_subdirectory(query)

pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
find_library(DEFLATE_LIBRARY deflate REQUIRED) # older releases have no pkg-config file
find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)

# The page is compiled in, as the resources /static/PATH, and the API's description with it.
set(page_folder ${PROJECT_SOURCE_DIR}/static)
file(GLOB_RECURSE page_files RELATIVE ${page_folder} CONFIGURE_DEPENDS ${page_folder}/*)
list(FILTER page_files EXCLUDE REGEX "(^|/)\\.|config\\.json$|\\.(ts|md)$|~$")
list(TRANSFORM page_files REPLACE "(.+)" "<file>\\1</file>" OUTPUT_VARIABLE page_entries)
list(JOIN page_entries "\n" page_entries)
list(TRANSFORM page_files PREPEND ${page_folder}/)
file(CONFIGURE OUTPUT page.xml CONTENT
     "<gresources><gresource prefix='/static'>\n${page_entries}
<file alias='openapi.json'>../schema/openapi.json</file>\n</gresource></gresources>\n")
add_custom_command(
  OUTPUT page.c
  COMMAND ${COMPILE_RESOURCES} --generate-source --sourcedir=${page_folder} --target=page.c page.xml
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/page.xml ${page_files} ${PROJECT_SOURCE_DIR}/schema/openapi.json
  VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page.c PROPERTIES COMPILE_OPTIONS -w)

file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c commands/*.c http/*.c http/handlers/*.c jobs/*.c
     library/*.c owners/*.c settings/*.c sql/*.c upkeep/*.c uploads/*.c ../ingest/confine/*.c)
add_executable(tracedeck ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page.c)
target_link_libraries(tracedeck PRIVATE query PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::ZLIB
                                        PkgConfig::MICROHTTPD PkgConfig::ARCHIVE ${DEFLATE_LIBRARY} m)
install(TARGETS tracedeck)
