# The Python extension, which pip builds by way of pyproject.toml. It holds the static library.
cmake_minimum_required(VERSION 3.25)
project(hashjit_python LANGUAGES C CXX)

set(HASHJIT_PREFIX "" CACHE PATH "A folder of dist/ for Linux, whose library spares building one")
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
if(HASHJIT_PREFIX)
  include(${HASHJIT_PREFIX}/lib/cmake/hashjit/hashjitConfig.cmake)
  # Naming libstdc++ would undo the toolchain's `-static-libstdc++`.
  get_target_property(needs hashjit::static INTERFACE_LINK_LIBRARIES)
  list(FILTER needs EXCLUDE REGEX "stdc\\+\\+")
  set_property(TARGET hashjit::static PROPERTY INTERFACE_LINK_LIBRARIES ${needs})
else()
  add_subdirectory(${root} hashjit EXCLUDE_FROM_ALL)
endif()
# The last component is named only where the setting `wheel.py-api` asks for the stable ABI.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# With a domain of its own, turning off the leak warnings leaves those of other extensions alone.
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN hashjit
  arrow_rows.cpp batches.cpp columns.cpp hash.cpp lab.cpp layouts.cpp numpy_rows.cpp proofs.cpp
  row_hasher.cpp stream.cpp trees.cpp)
target_include_directories(_native PRIVATE ${root})
target_compile_options(_native PRIVATE -Wall -Wextra $<$<BOOL:${HASHJIT_WERROR}>:-Werror>)
target_link_libraries(_native PRIVATE hashjit::static Python::NumPy)
install(TARGETS _native DESTINATION hashjit)
if(HASHJIT_PREFIX) # That library shows only the C interface, and columns ask for huge pages too.
  target_sources(_native PRIVATE ${root}/runtime/linux/memory.cpp)
endif()

set(nanobind nanobind-static)
if(TARGET nanobind-static-abi3)
  set(nanobind nanobind-static-abi3)
  target_compile_options(${nanobind} PUBLIC "SHELL:-include \"${PROJECT_SOURCE_DIR}/references.hpp\"")
endif()

# The module exports only its entry, so no other copy of a library in the process can stand in for its own.
if(APPLE)
  target_link_options(_native PRIVATE LINKER:-exported_symbol,_PyInit__native)
elseif(WIN32)
  target_link_options(_native PRIVATE -static) # Python doesn't look for mingw's DLLs on the PATH.
else()
  target_link_options(_native PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/exports.map)
  # A short call is mostly calls into Python, and `-fno-plt` saves each of those a jump.
  target_compile_options(${nanobind} PUBLIC -fno-plt)
endif()

include(${root}/cmake/notices.cmake)
if(HASHJIT_PREFIX)
  file(READ ${HASHJIT_PREFIX}/share/doc/hashjit/copyright notices)
  # The notices from CLI11's up to libstdc++'s are the command's alone.
  string(REGEX REPLACE "= CLI11 =.*= (libstdc\\+\\+)" "= \\1" notices "${notices}")
else()
  hashjit_library_notices()
endif()
hashjit_notice_from_file(nanobind ${NB_DIR}-${nanobind_VERSION}.dist-info/licenses/LICENSE)
hashjit_notice_from_file(robin_map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)
# Of NumPy, only the headers are compiled in. The place of its notice differs between its versions.
set(numpy_info ${Python_NumPy_INCLUDE_DIRS}/../../../numpy-${Python_NumPy_VERSION}.dist-info)
find_file(numpy_notice LICENSE.txt PATHS ${numpy_info}/licenses ${numpy_info}
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
hashjit_notice_from_file(numpy ${numpy_notice})
hashjit_install_notices(${SKBUILD_METADATA_DIR}/licenses THIRD-PARTY-NOTICES.txt)
