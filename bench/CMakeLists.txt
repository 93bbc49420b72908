find_package(benchmark REQUIRED)

add_library(hashjit_bench_kernels STATIC static/plain.cpp)
hashjit_configure(hashjit_bench_kernels)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(hashjit_bench_kernels PRIVATE static/avx2.cpp static/avx512.cpp static/hardware.cpp)
  set_source_files_properties(static/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2")
  # GCC 12 takes the undefined inputs inside its own AVX-512 intrinsics for mistakes.
  set_source_files_properties(static/avx512.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512vl;-mavx512bw;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
  set_source_files_properties(static/hardware.cpp PROPERTIES COMPILE_OPTIONS "-mavx;-msha")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_sources(hashjit_bench_kernels PRIVATE static/hardware.cpp)
  set_source_files_properties(static/hardware.cpp PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
endif()

add_executable(hashjit_bench
  harness.cpp jobs.cpp main.cpp memory.cpp peers.cpp statics.cpp
  ../cli/descriptor.cpp ../cli/input.cpp ../cli/text.cpp
  rows_compiler.cpp
  rows_estimates.cpp
  rows_hmac.cpp
  rows_keys.cpp
  rows_lanes.cpp
  rows_outputs.cpp
  rows_parts.cpp
  rows_search.cpp
  rows_states.cpp
  rows_streams.cpp
  rows_trees.cpp)
hashjit_configure(hashjit_bench)
set_target_properties(hashjit_bench PROPERTIES UNITY_BUILD OFF) # Its files share private names.
target_link_libraries(hashjit_bench PRIVATE
  hashjit_command_runtime hashjit_static hashjit_codegen hashjit_runtime hashjit_spec hashjit_bench_kernels
  benchmark::benchmark hashjit_fmt hashjit_nlohmann_json ${CMAKE_DL_LIBS})

add_executable(hashjit_refit refit.cpp)
hashjit_configure(hashjit_refit)
target_link_libraries(hashjit_refit PRIVATE hashjit_contest hashjit_fmt)

# The emitted C, for any CPU of the architecture. rows_outputs.cpp names the same specs.
foreach(spec sha256 sha512 sha1 md5 ripemd160)
  add_custom_command(OUTPUT ${spec}.c DEPENDS hashjit_command COMMAND hashjit_command emit --as c -a ${spec} > ${spec}.c)
  target_sources(hashjit_bench PRIVATE ${spec}.c)
endforeach()

function(optional_peer name header library)
  find_path(${name}_HEADERS ${header} ${ARGN})
  find_library(${name}_LIBRARY ${library} ${ARGN})
  if(${name}_HEADERS AND ${name}_LIBRARY)
    set_property(SOURCE peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS WITH_${name})
    target_include_directories(hashjit_bench SYSTEM PRIVATE ${${name}_HEADERS})
    target_link_libraries(hashjit_bench PRIVATE ${${name}_LIBRARY})
  else()
    message(STATUS "The benchmark goes without lib${library}, which is not installed")
  endif()
endfunction()
optional_peer(OPENSSL openssl/evp.h crypto)
optional_peer(GCRYPT gcrypt.h gcrypt)
optional_peer(NETTLE nettle/pbkdf2.h nettle)
optional_peer(BLAKE3 llvm-c/blake3.h LLVMSupport PATHS /usr/lib/llvm-19 PATH_SUFFIXES include lib)
optional_peer(SODIUM sodium.h sodium)
optional_peer(IPSEC_MB intel-ipsec-mb.h IPSec_MB)

if(HASHJIT_TESTS)
  add_test(NAME bench_results COMMAND hashjit_bench --check)
endif()
