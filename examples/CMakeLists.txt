# Each source file is one program that uses only the public headers. tests/examples runs them.
foreach(source embed.cpp embed_c.c verify_vdf.cpp mmx_proof.cpp solana_entries.cpp bitcoin_block.cpp lms_chains.cpp)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  hashjit_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE hashjit::hashjit)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
