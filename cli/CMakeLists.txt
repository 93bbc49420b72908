find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# The tests of tuning link the contest too.
hashjit_room(hashjit_contest contest.cpp)
target_link_libraries(hashjit_contest PUBLIC hashjit_static hashjit_codegen hashjit_runtime hashjit_spec)

add_executable(hashjit_command
  main.cpp parser.cpp descriptor.cpp hex.cpp input.cpp machine.cpp meter.cpp output.cpp output_file.cpp
  stop_signals.cpp text.cpp
  audit.cpp bench.cpp chain.cpp emit.cpp explain.cpp list.cpp stream.cpp tune.cpp)
add_subdirectory(lab)
add_subdirectory(sum)
add_subdirectory(vdf)
add_subdirectory(manual)
hashjit_configure(hashjit_command)
target_link_libraries(hashjit_command PRIVATE
  hashjit_audit hashjit_contest
  hashjit_static hashjit_codegen hashjit_runtime hashjit_spec CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(hashjit_command PROPERTIES OUTPUT_NAME hashjit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# CLI11 takes far longer to optimise than to run.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
