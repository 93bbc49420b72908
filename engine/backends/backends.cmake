# The optional backends. Only their headers are needed: each opens its library when it is first named.
target_sources(hashjit_objects PRIVATE backends/device.cpp backends/device_jobs.cpp backends/llvm.cpp)

if(HASHJIT_LLVM)
  find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
  target_sources(hashjit_objects PRIVATE backends/orc.cpp)
  set_source_files_properties(backends/llvm.cpp PROPERTIES COMPILE_DEFINITIONS HASHJIT_LLVM)
  set_source_files_properties(backends/orc.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${LLVM_INCLUDE_DIR}"
    COMPILE_DEFINITIONS "HASHJIT_LLVM_NAME=\"$<TARGET_SONAME_FILE_NAME:LLVM>\";HASHJIT_LLVM_PATH=\"$<TARGET_FILE:LLVM>\"")
endif()

if(HASHJIT_OPENCL)
  find_path(HASHJIT_OPENCL_HEADERS CL/cl.h REQUIRED)
  target_sources(hashjit_objects PRIVATE backends/opencl.cpp)
  set_source_files_properties(backends/device.cpp PROPERTIES COMPILE_DEFINITIONS HASHJIT_OPENCL)
  set_source_files_properties(backends/opencl.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${HASHJIT_OPENCL_HEADERS}")
endif()
