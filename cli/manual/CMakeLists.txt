target_sources(hashjit_command PRIVATE completions.cpp help_text.cpp man_page.cpp outline.cpp)

include(GNUInstallDirs)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DOCDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE documents_from_command)
set_source_files_properties(help_text.cpp TARGET_DIRECTORY hashjit_command PROPERTIES
  COMPILE_DEFINITIONS "DOCUMENTS_FROM_COMMAND=\"${documents_from_command}\"")

# The command writes its own man page, which a command for another machine can't do here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/hashjit.1 DEPENDS hashjit_command
                     COMMAND hashjit_command help --man > ${PROJECT_BINARY_DIR}/hashjit.1)
  add_custom_target(hashjit_man_page ALL DEPENDS ${PROJECT_BINARY_DIR}/hashjit.1)
endif()
