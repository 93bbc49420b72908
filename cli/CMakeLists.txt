find_package(Threads REQUIRED)

add_subdirectory(../runtime/command runtime)

# The tests of tuning link the contest too.
hashjit_room(hashjit_contest contest.cpp)
target_link_libraries(hashjit_contest PUBLIC hashjit_static hashjit_codegen hashjit_runtime hashjit_spec)

add_executable(hashjit_command
  main.cpp parser.cpp descriptor.cpp hex.cpp input.cpp machine.cpp meter.cpp output.cpp output_file.cpp
  text.cpp
  audit.cpp bench.cpp chain.cpp emit.cpp explain.cpp list.cpp search.cpp stream.cpp tune.cpp)
add_subdirectory(b3sum)
add_subdirectory(lab)
add_subdirectory(sum)
add_subdirectory(vdf)
add_subdirectory(manual)
hashjit_configure(hashjit_command)
target_link_libraries(hashjit_command PRIVATE
  hashjit_audit hashjit_command_runtime hashjit_contest
  hashjit_static hashjit_codegen hashjit_runtime hashjit_spec hashjit_CLI11 hashjit_fmt
  hashjit_nlohmann_json Threads::Threads)
set_target_properties(hashjit_command PROPERTIES OUTPUT_NAME hashjit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Loading shared libraries would be most of a small `sum`. A sanitizer has to stand in for parts of the C++ library.
include(CheckLinkerFlag)
set(own_cxx -static-libstdc++ -static-libgcc -Wl,--as-needed,--gc-sections)
check_linker_flag(CXX "${own_cxx}" HASHJIT_HAS_STATIC_CXX)
if(HASHJIT_HAS_STATIC_CXX AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(hashjit_command PRIVATE ${own_cxx})
endif()

# CLI11 takes far longer to optimise than to run.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
