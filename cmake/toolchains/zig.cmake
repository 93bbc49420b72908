# Builds with the `zig` on the PATH, which carries the C and C++ libraries of `zig_target`.
set(CMAKE_C_COMPILER zig cc -target ${zig_target})
set(CMAKE_CXX_COMPILER zig c++ -target ${zig_target})
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT -fno-sanitize=undefined) # zig turns it on where nothing is optimised.
  set(CMAKE_${language}_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/apart.cmake)
