# Debian 12's libasmjit.a links into a shared library only with a shim. Try without it first.
if(TARGET hashjit_own_asmjit)
  return()
endif()
if(NOT DEFINED HASHJIT_ASMJIT_LINKS)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/asmjit_probe.cpp)
  file(WRITE ${probe} "#include <asmjit/core.h>\nint main() { asmjit::CodeHolder code; }\n")
  try_compile(HASHJIT_ASMJIT_LINKS SOURCES ${probe} CXX_STANDARD 20 COMPILE_DEFINITIONS -fPIC
              LINK_LIBRARIES hashjit_asmjit LINK_OPTIONS -shared)
endif()
if(NOT HASHJIT_ASMJIT_LINKS)
  # An object in the shared library alone: programs link asmjit as it is.
  add_library(hashjit_stderr_shim OBJECT machine/stderr_shim.cpp)
  hashjit_configure(hashjit_stderr_shim)
  set(shared $<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>)
  set(module $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
  set(needs_shim $<OR:${shared},${module}>)
  target_link_libraries(hashjit_codegen INTERFACE $<${needs_shim}:$<TARGET_OBJECTS:hashjit_stderr_shim>>)
  target_link_options(hashjit_codegen INTERFACE
    "$<${needs_shim}:LINKER:--wrap=stderr>" "$<${needs_shim}:LINKER:--exclude-libs=libasmjit.a>")
  add_dependencies(hashjit_codegen hashjit_stderr_shim)
endif()
