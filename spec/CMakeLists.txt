find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
if(NOT TARGET utf8cpp) # A second search fails, and a parent project may have made the first.
  find_package(utf8cpp REQUIRED)
endif()

hashjit_room(hashjit_spec
  block_function.cpp catalogue.cpp family.cpp identity.cpp interpreter.cpp load.cpp message.cpp
  mode.cpp parse.cpp portable.cpp roots.cpp source.cpp text.cpp toml.cpp unicode.cpp)
target_link_libraries(hashjit_spec PRIVATE fmt::fmt tomlplusplus::tomlplusplus utf8cpp)
target_sources(hashjit_spec PRIVATE
  language/builtins.cpp language/define.cpp language/evaluator.cpp language/graph.cpp language/integers.cpp
  language/lexer.cpp language/operations.cpp language/parameters.cpp language/parser.cpp language/refusal.cpp
  language/rounds.cpp language/sequences.cpp language/translator.cpp language/values.cpp)
add_subdirectory(catalogue)
