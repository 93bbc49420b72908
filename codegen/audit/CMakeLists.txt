# It links nothing of the compiler that it judges.
hashjit_room(hashjit_audit a64.cpp a64_table.cpp audit.cpp taint.cpp timing.cpp)
# A test replaces this object at link time.
set_source_files_properties(a64.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(zydis 4 CONFIG QUIET)
if(zydis_FOUND)
  target_sources(hashjit_audit PRIVATE x86.cpp)
  target_link_libraries(hashjit_audit PRIVATE Zydis::Zydis)
  target_compile_definitions(hashjit_audit PRIVATE HASHJIT_ZYDIS)
else()
  message(STATUS "Zydis 4 is missing, so `hashjit audit` will read only AArch64 code")
endif()
