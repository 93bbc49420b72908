# What build.rs links: the static library, and the pkg-config file that says what the library needs.
# HASHJIT_SOURCES is the folder of the library's own CMakeLists.txt.
cmake_minimum_required(VERSION 3.25)
project(hashjit_rust LANGUAGES C CXX)

set(CMAKE_UNITY_BUILD ON)
if(LINUX) # As in Rust, a stack that is too small must end at its guard page. The other systems see to that.
  add_compile_options(-fstack-clash-protection)
endif()
set(HASHJIT_INSTALL ON) # This makes the pkg-config file. EXCLUDE_FROM_ALL leaves the rules themselves out.
add_subdirectory(${HASHJIT_SOURCES} hashjit EXCLUDE_FROM_ALL)
set_target_properties(hashjit_static PROPERTIES EXCLUDE_FROM_ALL OFF)
install(FILES $<TARGET_FILE:hashjit_static> ${hashjit_BINARY_DIR}/hashjit.pc DESTINATION lib)

# With Debian 12's asmjit, a user's cdylib needs the shim of codegen/asmjit.cmake, but a crate can't give its
# users linker options. So the shim is applied here, in a copy of asmjit that replaces the system's.
if(TARGET hashjit_stderr_shim)
  add_custom_command(OUTPUT asmjit.o
    COMMAND ${CMAKE_LINKER} --relocatable --wrap=stderr -o asmjit.o $<TARGET_OBJECTS:hashjit_stderr_shim>
            --whole-archive ${HASHJIT_asmjit_LIBRARY}
    DEPENDS hashjit_stderr_shim $<TARGET_OBJECTS:hashjit_stderr_shim> ${HASHJIT_asmjit_LIBRARY})
  add_library(shimmed_asmjit STATIC asmjit.o)
  set_target_properties(shimmed_asmjit PROPERTIES OUTPUT_NAME asmjit LINKER_LANGUAGE CXX)
  install(TARGETS shimmed_asmjit DESTINATION lib)
endif()
