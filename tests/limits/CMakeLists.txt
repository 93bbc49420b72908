# An emulator needs more address space than the cap allows.
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:hashjit_command>)
endif()
