hashjit_test(engine hashjit_static hashjit_spec hashjit_test_openssl hashjit_nlohmann_json)
add_test(NAME engine_slow COMMAND test_engine --test-suite=slow --no-skip)
set_tests_properties(engine_slow PROPERTIES LABELS slow)

# A part sets one form, and leaves the other members at zero.
set_source_files_properties(parts.cpp PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_link_options(test_engine PRIVATE LINKER:--wrap=getauxval)
endif()
