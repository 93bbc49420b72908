# The optional backends. Only their headers are needed: each opens its library when it is first named.
if(HASHJIT_LLVM)
  find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
  target_sources(hashjit_objects PRIVATE kernels/providers/orc.cpp)
  set_source_files_properties(kernels/providers/llvm.cpp PROPERTIES COMPILE_DEFINITIONS HASHJIT_LLVM)
  set_source_files_properties(kernels/providers/orc.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${LLVM_INCLUDE_DIR}"
    COMPILE_DEFINITIONS "HASHJIT_LLVM_NAME=\"$<TARGET_SONAME_FILE_NAME:LLVM>\";HASHJIT_LLVM_PATH=\"$<TARGET_FILE:LLVM>\"")
endif()

# Apart from the batches of a unity build, so that turning the option compiles nothing else again.
set_source_files_properties(kernels/providers/opencl_provider.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(HASHJIT_OPENCL)
  find_path(HASHJIT_OPENCL_HEADERS CL/cl.h REQUIRED)
  set(opencl_sources kernels/providers/opencl.cpp kernels/providers/opencl_calls.cpp)
  target_sources(hashjit_objects PRIVATE ${opencl_sources})
  set_source_files_properties(kernels/providers/opencl_provider.cpp PROPERTIES COMPILE_DEFINITIONS HASHJIT_OPENCL)
  set_source_files_properties(${opencl_sources} PROPERTIES COMPILE_OPTIONS "-idirafter;${HASHJIT_OPENCL_HEADERS}")
endif()
