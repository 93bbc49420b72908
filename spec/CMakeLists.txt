# Compiled once, for the generator and for the library that holds its output.
file(GLOB sources CONFIGURE_DEPENDS *.cpp language/*.cpp)
list(FILTER sources EXCLUDE REGEX "/toml\\.cpp$")
add_library(hashjit_spec_objects OBJECT EXCLUDE_FROM_ALL ${sources})
hashjit_configure(hashjit_spec_objects)
target_link_libraries(hashjit_spec_objects PRIVATE hashjit_fmt hashjit_utf8cpp)
add_subdirectory(catalogue)
include(generator/generator.cmake)

hashjit_room(hashjit_spec toml.cpp ${built_code} $<TARGET_OBJECTS:hashjit_spec_objects>)
target_link_libraries(hashjit_spec PRIVATE hashjit_fmt hashjit_tomlplusplus)
