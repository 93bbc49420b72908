// The calls of OpenCL 1.2, from the system's loader or else straight from NVIDIA's driver.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <vector>

#include "engine/kernels/providers/library.hpp"

namespace hashjit::engine {

// A loader exports its calls by name, and a driver has them in a table.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define HASHJIT_OPENCL_CALL(name) \
  decltype(::name)* const name = table != nullptr ? table->name : library.find<decltype(::name)>(#name)

struct OpenCl {
  Library library;
  std::vector<cl_platform_id> platforms;
  const cl_icd_dispatch* table = nullptr;
  HASHJIT_OPENCL_CALL(clBuildProgram);
  HASHJIT_OPENCL_CALL(clCreateBuffer);
  HASHJIT_OPENCL_CALL(clCreateCommandQueue);
  HASHJIT_OPENCL_CALL(clCreateContext);
  HASHJIT_OPENCL_CALL(clCreateKernel);
  HASHJIT_OPENCL_CALL(clCreateProgramWithSource);
  HASHJIT_OPENCL_CALL(clEnqueueMapBuffer);
  HASHJIT_OPENCL_CALL(clEnqueueNDRangeKernel);
  HASHJIT_OPENCL_CALL(clEnqueueReadBuffer);
  HASHJIT_OPENCL_CALL(clEnqueueUnmapMemObject);
  HASHJIT_OPENCL_CALL(clEnqueueWriteBuffer);
  HASHJIT_OPENCL_CALL(clFinish);
  HASHJIT_OPENCL_CALL(clFlush);
  HASHJIT_OPENCL_CALL(clGetDeviceIDs);
  HASHJIT_OPENCL_CALL(clGetDeviceInfo);
  HASHJIT_OPENCL_CALL(clGetEventInfo);
  HASHJIT_OPENCL_CALL(clGetEventProfilingInfo);
  HASHJIT_OPENCL_CALL(clGetKernelWorkGroupInfo);
  HASHJIT_OPENCL_CALL(clGetProgramBuildInfo);
  HASHJIT_OPENCL_CALL(clReleaseCommandQueue);
  HASHJIT_OPENCL_CALL(clReleaseContext);
  HASHJIT_OPENCL_CALL(clReleaseEvent);
  HASHJIT_OPENCL_CALL(clReleaseKernel);
  HASHJIT_OPENCL_CALL(clReleaseMemObject);
  HASHJIT_OPENCL_CALL(clReleaseProgram);
  HASHJIT_OPENCL_CALL(clSetKernelArg);
  HASHJIT_OPENCL_CALL(clWaitForEvents);
};

// Throws codegen::Unsupported where there is no platform.
const OpenCl& cl();

// A call that fails lists nothing, so one broken driver doesn't hide the others.
template <class Id, class List>
std::vector<Id> listed_ids(const List& list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (list(count, ids.data(), nullptr) != CL_SUCCESS) ids.clear();
  return ids;
}

}  // namespace hashjit::engine
