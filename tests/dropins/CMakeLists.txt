hashjit_test(dropins hashjit::dropins hashjit::hashjit hashjit_spec)
target_link_options(test_dropins PRIVATE LINKER:--wrap=hashjit_compile)

# The variables are read once, so each value needs a process.
foreach(value scalar simd sha_ni gpu pipelined fpga jit nonsense)
  add_test(NAME dropins_${value} COMMAND test_dropins --test-case=sha256_90r*)
  set_tests_properties(dropins_${value} PROPERTIES ENVIRONMENT SHA256_90R_BACKEND=${value})
endforeach()
add_test(NAME dropins_unserved COMMAND test_dropins)
set_tests_properties(dropins_unserved PROPERTIES ENVIRONMENT
  "SHA256_90R_BACKEND=sha_ni;HASHJIT_BACKEND=sha-ni;HASHJIT_DISABLE=sha-ni,arm-sha")

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME dropins_slow COMMAND test_dropins --test-suite=slow --no-skip)
  set_tests_properties(dropins_slow PROPERTIES LABELS slow)
endif()
