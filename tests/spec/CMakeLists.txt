find_package(Threads REQUIRED)

hashjit_test(spec hashjit_spec hashjit_test_openssl Threads::Threads)
target_compile_definitions(test_spec PRIVATE PINNED_SPECS="${CMAKE_CURRENT_SOURCE_DIR}/pinned.txt"
                                             CATALOGUE_FOLDER="${PROJECT_SOURCE_DIR}/spec/catalogue")
