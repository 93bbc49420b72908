# A tuned plan is only a winner against one planner's defaults, in one compiler's code. HASHJIT_PLANNER is a hash
# of the source of both and of the catalogue's programs, so any edit retires the saved plans.
block()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*.?pp ${PROJECT_SOURCE_DIR}/spec/*.hj)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  set(fingerprint "")
  foreach(source IN LISTS sources)
    file(SHA256 ${source} digest)
    string(SHA256 fingerprint "${fingerprint}${digest}")
  endforeach()
  string(SUBSTRING ${fingerprint} 0 16 fingerprint)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/engine/kernels/settings.cpp
               APPEND PROPERTY COMPILE_DEFINITIONS HASHJIT_PLANNER="${fingerprint}")
endblock()
