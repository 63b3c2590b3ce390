pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl>=2)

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

find_path(OTF_INCLUDE_DIR otf.h REQUIRED PATH_SUFFIXES open-trace-format otf)
find_library(OTF_LIBRARY NAMES open-trace-format otf REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../unpack/*.c)
add_library(readers STATIC ${sources})
target_include_directories(readers SYSTEM PRIVATE ${OTF_INCLUDE_DIR} ${CSV_INCLUDE_DIR})
target_link_libraries(readers
  PUBLIC ingest OTF2::otf2
  PRIVATE PkgConfig::GLIB PkgConfig::LIBARCHIVE PkgConfig::YAJL PkgConfig::ZLIB
    ${OTF_LIBRARY} ${CSV_LIBRARY})
