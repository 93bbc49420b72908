# What `cmake --install` gives, and the Debian package of it.
include(CheckCXXSymbolExists)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# What libhashjit.a needs, as plain linker flags: the C++ library, and asmjit if that was installed.
set(static_needs)
if(NOT TARGET hashjit_own_asmjit)
  cmake_path(GET HASHJIT_asmjit_LIBRARY PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND static_needs -L${folder})
  endif()
  list(APPEND static_needs -lasmjit)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libasmjit-dev)
endif()
check_cxx_symbol_exists(_LIBCPP_VERSION cstddef HASHJIT_USES_LIBCXX)
set(cxx_library stdc++)
if(HASHJIT_USES_LIBCXX)
  set(cxx_library c++)
endif()
foreach(name ${cxx_library} m ${CMAKE_DL_LIBS} pthread)
  list(APPEND static_needs -l${name})
endforeach()
foreach(flag IN LISTS static_needs)
  target_link_libraries(hashjit_static INTERFACE $<INSTALL_INTERFACE:${flag}>)
endforeach()

install(TARGETS hashjit_shared hashjit_static hashjit_dropins EXPORT hashjit
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY engine/include/hashjit TYPE INCLUDE)
install(DIRECTORY bindings/dropins/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hashjit/dropins)
target_include_directories(hashjit_dropins INTERFACE
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/hashjit/dropins>)
# These lie as they do in the source tree, so that the manual's links and paths hold.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
if(TARGET hashjit_command)
  install(TARGETS hashjit_command)
  install(FILES cli/manual/completion.sh RENAME hashjit
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # Debian's zsh has its own name for this folder under /usr. The prefix is known only while installing.
  install(CODE [[
    set(zsh_functions site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES "/usr$" AND EXISTS /etc/debian_version)
      set(zsh_functions vendor-completions)
    endif()]])
  install(FILES cli/manual/completion.zsh RENAME _hashjit
          DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_functions}")
endif()
if(TARGET hashjit_man_page)
  install(FILES ${PROJECT_BINARY_DIR}/hashjit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
hashjit_library_notices()
if(TARGET hashjit_command)
  hashjit_notice_of_dependency(CLI11 CLI11)
  hashjit_notice_of_dependency(Zydis zydis)
  hashjit_notice_of_dependency(Zycore zycore)
endif()
hashjit_install_notices(${CMAKE_INSTALL_DOCDIR} copyright)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hashjit)
install(EXPORT hashjit NAMESPACE hashjit:: FILE hashjitConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(hashjitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hashjitConfigVersion.cmake DESTINATION ${config_folder})

# Relative to the .pc file, so that `cmake --install --prefix` and a moved folder both work.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE headers_from_pc)
get_property(static_options TARGET hashjit_static PROPERTY INTERFACE_LINK_OPTIONS)
list(APPEND static_needs ${static_options})
list(JOIN static_needs " " static_flags)
foreach(name hashjit hashjit-dropins)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL AND LINUX)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The hashjit project")
  set(CPACK_PACKAGE_DESCRIPTION "The command, the shared and static libraries, the drop-ins and their headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
