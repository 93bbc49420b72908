# Compiled once, for both libraries. The optional providers come later.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(orc|opencl|opencl_calls)\\.cpp$")
add_library(hashjit_objects OBJECT ${sources})
hashjit_configure(hashjit_objects)
target_include_directories(hashjit_objects PRIVATE include)
target_compile_definitions(hashjit_objects PRIVATE HASHJIT_VERSION="${PROJECT_VERSION}")
include(kernels/fingerprint.cmake)
set(engine_rooms hashjit_codegen hashjit_runtime hashjit_spec)
target_link_libraries(hashjit_objects PRIVATE ${engine_rooms} hashjit_fmt hashjit_nlohmann_json)

add_library(hashjit_shared SHARED)
add_library(hashjit_static STATIC)
foreach(library hashjit_shared hashjit_static)
  hashjit_configure(${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME hashjit)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  if(users_have_cxx)
    target_compile_features(${library} INTERFACE cxx_std_20)
  endif()
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:hashjit_objects>)
  foreach(need IN LISTS engine_rooms ITEMS hashjit_fmt ${CMAKE_DL_LIBS})
    target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${need}>)
  endforeach()
endforeach()
hashjit_publish(hashjit_shared hashjit)
hashjit_publish(hashjit_static static)

# The rooms aren't installed, so the static library holds their objects too, and those of other people's sources.
foreach(room IN LISTS engine_rooms hashjit_held_dependencies ITEMS hashjit_spec_objects)
  target_sources(hashjit_static PRIVATE $<TARGET_OBJECTS:${room}>)
endforeach()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
include(../runtime/${hashjit_system}/linking.cmake)
target_link_options(hashjit_shared PRIVATE ${safe_linking} ${shared_linking})
target_link_options(hashjit_static INTERFACE ${safe_linking})
set_target_properties(hashjit_shared PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(kernels/providers.cmake)

# The loops that check each message of a batch are worth vectors, which GCC 12 gives them only on request.
set_source_files_properties(errors.cpp run/parts.cpp uses/batch_checks.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
