pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)

# Debian renames the library and has no otf2-config; modules on clusters often set no
# PKG_CONFIG_PATH. So look under both names, with either tool's place as a hint.
pkg_check_modules(OTF2_PC QUIET otf2)
find_program(OTF2_CONFIG otf2-config)
if(OTF2_CONFIG)
  get_filename_component(otf2_prefix ${OTF2_CONFIG}/../.. ABSOLUTE)
endif()
find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED
  HINTS ${otf2_prefix} ${OTF2_PC_INCLUDE_DIRS} PATH_SUFFIXES include)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 NAMES_PER_DIR REQUIRED
  HINTS ${otf2_prefix} ${OTF2_PC_LIBRARY_DIRS} PATH_SUFFIXES lib lib64)
add_library(OTF2::otf2 UNKNOWN IMPORTED GLOBAL)
set_target_properties(OTF2::otf2 PROPERTIES
  IMPORTED_LOCATION ${OTF2_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${OTF2_INCLUDE_DIR}
  INTERFACE_LINK_LIBRARIES m)

add_library(readers STATIC
  ../unpack/packed_stream.c
  ../unpack/unpack.c
  diagnosis.c
  formats.c
  input_file.c
  otf2/communicators.c
  otf2/definitions.c
  otf2/event_reader.c
  otf2/framing.c
  otf2/ignored_records.c
  otf2/library.c
  otf2/location_files.c
  otf2/locations.c
  otf2/metrics.c
  otf2/otf2_format.c
  otf2/regions.c
  otf2/trace.c
  peek.c
  readers.c
  search.c)
target_link_libraries(readers
  PUBLIC ingest OTF2::otf2
  PRIVATE PkgConfig::GLIB PkgConfig::LIBARCHIVE PkgConfig::ZLIB)
