# Other people's code. Each library comes from the first of these that has it: the folder HASHJIT_DEPENDENCIES,
# the system, or a download of its pin. No library's own CMake files run, so a parent project gains no target or
# setting from them. Ours are named hashjit_NAME.
include(${CMAKE_CURRENT_LIST_DIR}/origins.cmake)

# Compiles the files, as hashjit_own_NAME, for whatever links hashjit_NAME.
function(hashjit_compile_dependency name)
  set(own hashjit_own_${name})
  add_library(${own} STATIC EXCLUDE_FROM_ALL ${ARGN})
  hashjit_configure(${own})
  target_compile_options(${own} PRIVATE -w)
  target_include_directories(${own} PRIVATE $<TARGET_PROPERTY:hashjit_${name},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${own} PRIVATE $<TARGET_PROPERTY:hashjit_${name},INTERFACE_COMPILE_DEFINITIONS>)
  set_target_properties(${own} PROPERTIES C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  target_link_libraries(hashjit_${name} INTERFACE ${own})
endfunction()

# What libhashjit.a holds gets a namespace of its own, so that a program may have another version beside it.
hashjit_dependency(fmt include HEADER fmt/format.h IF "FMT_VERSION >= 90100")
target_compile_definitions(hashjit_fmt INTERFACE fmt=hashjit_fmt)
hashjit_compile_dependency(fmt ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
set(hashjit_held_dependencies hashjit_own_fmt)

hashjit_dependency(nlohmann_json include HEADER nlohmann/json_fwd.hpp
                   IF "NLOHMANN_JSON_VERSION_MAJOR == 3 && NLOHMANN_JSON_VERSION_MINOR >= 11")
target_compile_definitions(hashjit_nlohmann_json INTERFACE nlohmann=hashjit_nlohmann)

hashjit_dependency(tomlplusplus include HEADER toml++/toml.h IF "TOML_LIB_MAJOR == 3 && TOML_LIB_MINOR >= 3")
target_compile_definitions(hashjit_tomlplusplus INTERFACE toml=hashjit_toml TOML_ENABLE_FORMATTERS=0)

hashjit_dependency(utf8cpp source HEADER utf8.h IF "defined UTF_CPP_CPLUSPLUS")
target_compile_definitions(hashjit_utf8cpp INTERFACE utf8=hashjit_utf8)

hashjit_dependency(asmjit src HEADER asmjit/core.h IF "ASMJIT_LIBRARY_VERSION >= 0x010900" LIBRARY asmjit)
target_compile_definitions(hashjit_asmjit INTERFACE ASMJIT_STATIC)
if(source)
  target_compile_definitions(hashjit_asmjit INTERFACE
    ASMJIT_ABI_NAMESPACE=hashjit_asmjit ASMJIT_NO_BUILDER ASMJIT_NO_COMPILER ASMJIT_NO_JIT)
  file(GLOB files ${source}/src/asmjit/*/*.cpp)
  hashjit_compile_dependency(asmjit ${files})
  # Each of its many small files reads the same large headers.
  set_target_properties(hashjit_own_asmjit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  list(APPEND hashjit_held_dependencies hashjit_own_asmjit)
endif()

if(HASHJIT_COMMAND OR HASHJIT_TESTS)
  hashjit_dependency(CLI11 include HEADER CLI/Version.hpp IF "CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 201")

  hashjit_dependency(zydis include HEADER Zydis/Zydis.h IF "defined ZYDIS_MAX_OPERAND_COUNT_VISIBLE" LIBRARY Zydis)
  target_compile_definitions(hashjit_zydis INTERFACE ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)
  if(source)
    file(GLOB files ${source}/src/*.c)
    hashjit_compile_dependency(zydis ${files})
    target_include_directories(hashjit_own_zydis PRIVATE ${source}/src)
    # Zydis needs only the headers of Zycore, in the version that goes with its own.
    hashjit_dependency(zycore include)
    target_include_directories(hashjit_zydis INTERFACE ${source}/include)
  else()
    set_property(GLOBAL PROPERTY hashjit_zycore_header ${HASHJIT_zydis_HEADERS}/Zycore/Defines.h)
  endif()
endif()

if(HASHJIT_TESTS)
  hashjit_dependency(doctest . HEADER doctest/doctest.h IF "DOCTEST_VERSION >= 20409")
endif()
