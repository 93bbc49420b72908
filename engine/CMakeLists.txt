include(planner.cmake)

# Compiled once, for both libraries.
add_library(hashjit_objects OBJECT
  api.cpp api_proofs.cpp api_streams.cpp batch.cpp cache.cpp chains.cpp explain.cpp function.cpp interpret.cpp
  kernels.cpp keyed.cpp many.cpp merkle.cpp proof.cpp proof_text.cpp saved.cpp settings.cpp short.cpp
  status.cpp stream.cpp)
hashjit_configure(hashjit_objects)
target_include_directories(hashjit_objects PRIVATE include)
target_compile_definitions(hashjit_objects PRIVATE HASHJIT_VERSION="${PROJECT_VERSION}")
find_package(fmt REQUIRED)
set(engine_needs hashjit_planner hashjit_codegen hashjit_runtime hashjit_spec fmt::fmt)
target_link_libraries(hashjit_objects PRIVATE ${engine_needs})

add_library(hashjit SHARED)
add_library(hashjit_static STATIC)
foreach(library hashjit hashjit_static)
  hashjit_configure(${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE hashjit_objects ${engine_needs})
endforeach()

# `now`: lazy binding would save registers, keys and all, on the stack. `nodelete`: the cache outlives dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(hashjit PRIVATE LINKER:--version-script=${exports},-z,now,-z,nodelete)
set_target_properties(hashjit PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})

include(lab.cmake)
