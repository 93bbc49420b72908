# Each source file is one program that uses only the public headers. tests/examples runs them.
foreach(source embed.cpp embed_c.c verify_vdf.cpp mmx_proof.cpp solana_entries.cpp bitcoin_block.cpp lms_chains.cpp
               fsverity_digest.cpp git_objects.cpp pow_gate.cpp sorted_tree.cpp)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  hashjit_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE hashjit::hashjit)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

# .ci/stages/mpi runs this one.
if(NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX QUIET)
endif()
if(MPI_FOUND)
  add_executable(mpi_verify mpi_verify.cpp)
  hashjit_configure(mpi_verify)
  target_link_libraries(mpi_verify PRIVATE hashjit::hashjit MPI::MPI_CXX)
endif()
