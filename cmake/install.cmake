# What `cmake --install` gives, and the Debian package of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# What libhashjit.a needs, as plain linker flags. Users of the shared library then need none of these packages'
# own CMake or pkg-config files.
find_package(asmjit CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
set(files ${CPUINFO_LIBRARY})
foreach(dependency asmjit::asmjit fmt::fmt tomlplusplus::tomlplusplus)
  get_target_property(type ${dependency} TYPE)
  if(NOT type STREQUAL INTERFACE_LIBRARY)
    get_target_property(file ${dependency} LOCATION)
    list(APPEND files ${file})
  endif()
endforeach()
set(static_needs)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM name)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND static_needs -L${folder})
  endif()
  string(REGEX REPLACE ^lib -l flag ${name})
  list(APPEND static_needs ${flag})
endforeach()
set(system_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM system_needs ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
foreach(name IN LISTS system_needs CMAKE_DL_LIBS ITEMS pthread)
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
install(FILES README.md TYPE DOC)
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

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hashjit)
install(EXPORT hashjit NAMESPACE hashjit:: FILE hashjitConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(hashjitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hashjitConfigVersion.cmake DESTINATION ${config_folder})

# Relative to the .pc file, so that `cmake --install --prefix` and a moved folder both work.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE headers_from_pc)
list(JOIN static_needs " " static_flags)
foreach(name hashjit hashjit-dropins)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The hashjit project")
  set(CPACK_PACKAGE_DESCRIPTION "The command, the shared and static libraries, the drop-ins and their headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libasmjit-dev, libcpuinfo-dev, libfmt-dev, libtomlplusplus-dev")
  include(CPack)
endif()
