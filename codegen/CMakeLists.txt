hashjit_room(hashjit_codegen
  compile.cpp estimate.cpp plan.cpp shape.cpp cores/cores.cpp
  analysis/analyse.cpp analysis/fuse.cpp analysis/normal_form.cpp analysis/recurrence.cpp
  analysis/sha_rounds.cpp analysis/round_order.cpp
  ir/builder.cpp ir/eval.cpp ir/eval_sha.cpp ir/print.cpp ir/program.cpp ir/verify.cpp
  lower/bytes.cpp lower/compressor.cpp lower/last_block.cpp lower/packed_schedule.cpp lower/replay.cpp lower/shapes.cpp
  lower/timetable.cpp lower/unit_arm.cpp lower/unit_x86.cpp
  passes/balance.cpp passes/expand.cpp passes/formulas.cpp passes/sink.cpp
  machine/allocate.cpp machine/interleave.cpp machine/section_allocator.cpp machine/relay.cpp
  machine/relay_buffer.cpp machine/relay_timing.cpp machine/reorder.cpp machine/repeats.cpp
  machine/roll.cpp machine/select.cpp machine/select_message.cpp machine/select_relay.cpp
  planning/backend.cpp planning/order.cpp planning/planner.cpp
  a64/encode.cpp a64/select.cpp x86/encode.cpp x86/select.cpp)
target_link_libraries(hashjit_codegen PUBLIC hashjit_spec PRIVATE hashjit_runtime hashjit_asmjit hashjit_fmt)
# Designated initialisers leave the other members at their defaults on purpose.
target_compile_options(hashjit_codegen PUBLIC -Wno-missing-field-initializers)
if(HASHJIT_TESTS)
  target_compile_definitions(hashjit_codegen PRIVATE HASHJIT_VERIFY_PASSES)
endif()

include(asmjit.cmake)

# Parts with dependencies of their own, which the library can do without.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
