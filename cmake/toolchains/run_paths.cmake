# CMake asks the host whether macOS has run paths. Without them it would name a library by its path here.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
