# The Python extension, which pip builds by way of pyproject.toml. It holds the static library.
cmake_minimum_required(VERSION 3.25)
project(hashjit_python LANGUAGES C CXX)

add_subdirectory(../.. hashjit EXCLUDE_FROM_ALL)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(nanobind CONFIG REQUIRED)

# With a domain of its own, turning off the leak warnings leaves those of other extensions alone.
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN hashjit
  arrow_rows.cpp batches.cpp columns.cpp hash.cpp lab.cpp layouts.cpp numpy_rows.cpp proofs.cpp
  row_hasher.cpp stream.cpp trees.cpp)
# A short call is mostly calls into Python, and `-fno-plt` saves each of those a jump.
target_compile_options(_native PRIVATE -fno-plt -Wall -Wextra $<$<BOOL:${HASHJIT_WERROR}>:-Werror>)
target_link_libraries(_native PRIVATE hashjit::static Python::NumPy)
# `now` is for the same reason as in libhashjit.so.
target_link_options(_native PRIVATE LINKER:--exclude-libs=ALL,-z,now)
# By this run path, build_backend.py finds the libraries to carry when they lie outside the system's folders.
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native DESTINATION hashjit)

include(../../cmake/notices.cmake)
hashjit_library_notices()
hashjit_notice_from_file(nanobind ${NB_DIR}-${nanobind_VERSION}.dist-info/licenses/LICENSE)
hashjit_notice_from_file(robin_map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)
# Of NumPy, only the headers are compiled in. The place of its notice differs between its versions.
set(numpy_info ${Python_NumPy_INCLUDE_DIRS}/../../../numpy-${Python_NumPy_VERSION}.dist-info)
find_file(numpy_notice LICENSE.txt PATHS ${numpy_info}/licenses ${numpy_info} NO_DEFAULT_PATH NO_CACHE)
hashjit_notice_from_file(numpy ${numpy_notice})
hashjit_install_notices(${SKBUILD_METADATA_DIR}/licenses THIRD-PARTY-NOTICES.txt)
