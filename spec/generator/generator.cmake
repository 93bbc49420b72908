# Builds the generator from main.cpp and `sources`, and has it write the file `built_code`.
set(built_code ${CMAKE_CURRENT_BINARY_DIR}/built_code.cpp)
set(HASHJIT_GENERATOR "" CACHE FILEPATH "The generator of a native build of these sources, for a cross build to use")
if(HASHJIT_GENERATOR)
  set(generator ${HASHJIT_GENERATOR})
elseif(CMAKE_CROSSCOMPILING)
  # The generator runs on the host, which needs only a compiler: the target's fmt and utfcpp serve as headers.
  find_program(HASHJIT_HOST_CXX NAMES c++ g++ clang++ NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(generator ${CMAKE_CURRENT_BINARY_DIR}/hashjit_generator)
  list(TRANSFORM sources PREPEND "--include=" OUTPUT_VARIABLE included)
  set(folders $<TARGET_PROPERTY:hashjit_spec_objects,INCLUDE_DIRECTORIES>)
  add_custom_command(OUTPUT ${generator} DEPFILE ${generator}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${HASHJIT_HOST_CXX} -std=c++20 -DFMT_HEADER_ONLY -I${PROJECT_SOURCE_DIR} "-idirafter$<JOIN:${folders},;-idirafter>"
            ${included} ${CMAKE_CURRENT_LIST_DIR}/main.cpp -MD -MF ${generator}.d -o ${generator})
else()
  set(generator hashjit_generator)
  add_executable(hashjit_generator EXCLUDE_FROM_ALL generator/main.cpp)
  hashjit_configure(hashjit_generator)
  target_compile_options(hashjit_generator PRIVATE -O0)
  target_link_libraries(hashjit_generator PRIVATE hashjit_spec_objects hashjit_fmt)
endif()
add_custom_command(OUTPUT ${built_code} COMMAND ${generator} ${built_code} DEPENDS ${generator} VERBATIM)

# Every build optimises this code. Otherwise its frames would outgrow the stack that keyed work wipes.
set_source_files_properties(${built_code} PROPERTIES COMPILE_OPTIONS
  "-O2;-g0;-fomit-frame-pointer;-fno-tree-vectorize;-Wframe-larger-than=4096;-Wno-unused-parameter;-Wno-unused-variable")
