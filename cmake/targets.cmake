# The settings that every target of ours shares. They are set on each target, so a parent project's flags
# stay as they are.
function(hashjit_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Frame pointers let `perf record -g` walk from a kernel up to the program that called the library.
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${HASHJIT_WERROR}>:-Werror>
                                           $<$<CONFIG:Release>:-O2> -fno-omit-frame-pointer)
  # Clang finds an unused constant only in a main file, so lint's batches would hide it.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wunused-const-variable=1>)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# An uninstalled part of the project, built only for what links it: hashjit_room(hashjit_spec a.cpp b.cpp).
function(hashjit_room target)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARGN})
  hashjit_configure(${target})
endfunction()

# A library that users link as hashjit::NAME, installed or not.
function(hashjit_publish target name)
  add_library(hashjit::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endfunction()
