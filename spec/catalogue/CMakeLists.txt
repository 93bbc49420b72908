# Embeds every program here as a string. CMake is the only tool, so cross builds need nothing more.
file(GLOB programs CONFIGURE_DEPENDS *.hj)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})

set(entries "")
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  file(READ ${program} text)
  # The language has no import, so a file that builds on another is joined to it here.
  if(text MATCHES "^# continues ([^\n]+)\n(.*)")
    file(READ ${CMAKE_MATCH_1} text)
    string(APPEND text "\n${CMAKE_MATCH_2}")
  endif()
  string(APPEND entries "{\"${name}\", R\"hj(${text})hj\"},\n")
endforeach()
file(CONFIGURE OUTPUT catalogue_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(hashjit_spec_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
