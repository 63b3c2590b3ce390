# Each NAME_test.c is a GLib test program, build/unit/NAME_test; the other files are shared.
file(GLOB helpers CONFIGURE_DEPENDS *.c)
file(GLOB programs CONFIGURE_DEPENDS *_test.c)
list(FILTER helpers EXCLUDE REGEX "_test\\.c$")

add_library(unit_helpers STATIC ${helpers})
target_link_libraries(unit_helpers PUBLIC readers query)

foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE unit_helpers)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
endforeach()
