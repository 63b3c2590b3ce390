# Debian renames the library, and Spack and EasyBuild keep its upstream name.
find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED)
find_library(OTF2_LIBRARY NAMES otf2 open-trace-format2 REQUIRED)

# Built by default, because deploy/run takes its demo trace from it, but not installed.
add_executable(tracedeck-generate generate/archive.c generate/deep.c generate/demo.c
               generate/main.c generate/simulation.c generate/steps.c)
target_link_libraries(tracedeck-generate PRIVATE PkgConfig::GLIB OTF2::otf2 m)

add_executable(write-otf2 write_otf2.c)
target_link_libraries(write-otf2 PRIVATE PkgConfig::GLIB OTF2::otf2 m)

add_executable(without-landlock without_landlock.c)
