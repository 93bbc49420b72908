# Stops on a platform that the sources can't serve, before the compiler says so less clearly.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "hashjit needs Linux, not ${CMAKE_SYSTEM_NAME}. docs/targets.md lists the platforms.")
endif()
if(CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
  message(FATAL_ERROR "hashjit needs a little-endian CPU. docs/targets.md lists the platforms.")
endif()
