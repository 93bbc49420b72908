# The texts need no package. The two providers that run them are in engine/kernels.
option(HASHJIT_LLVM "Build the backend llvm, which needs LLVM 19" OFF)
option(HASHJIT_OPENCL "Build the backend opencl, which needs the OpenCL headers" OFF)

target_sources(hashjit_codegen PRIVATE
  c.cpp c_digest.cpp clauses.cpp cnf.cpp common.cpp gpu_forms.cpp listing.cpp llvm_ir.cpp opencl_search.cpp
  pipeline.cpp rewrites.cpp trace_names.cpp verilog.cpp)
