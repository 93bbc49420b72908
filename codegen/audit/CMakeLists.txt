# It links nothing of the compiler that it judges.
hashjit_room(hashjit_audit a64.cpp a64_table.cpp audit.cpp taint.cpp timing.cpp x86.cpp)
# A test replaces this object at link time.
set_source_files_properties(a64.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(hashjit_audit PRIVATE hashjit_zydis)
