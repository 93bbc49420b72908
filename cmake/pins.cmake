# The versions of other people's code that the build fetches, which are Debian 13's.
#
# A pin's digest covers the files that we compile and the licence, which upstream's archive and Debian's share.
# As a script, this unpacks one archive: cmake -DNAME=fmt -DARCHIVE=fmt.tar.gz -DFOLDER=out/fmt -P pins.cmake
cmake_minimum_required(VERSION 3.25)

# Sets the variables pin_repository, pin_commit, pin_digest, pin_package, pin_licence and pin_files.
function(hashjit_read_pin name)
  # Each is the repository, its commit, the digest, Debian's package, the licence, and what we compile.
  set(asmjit asmjit/asmjit 1da9e4d957fc8c48d1eac68c76c1b139b3691a24 # 1.11
      5af32c1fcb364581659355c9724f474d5e0e16a66af5e59c016cbb076482ed84 libasmjit-dev LICENSE.md src)
  set(CLI11 CLIUtils/CLI11 f4d0731cebb123ff0ace712c099dffbcd2c58e5a # 2.4.1
      c76c80f8b58b9cb88a272c92e1ab8b6af3c5fb61b1540f4a715be23dc8d2297a libcli11-dev LICENSE include)
  set(doctest doctest/doctest ae7a13539fb71f270b87eb2e874fbac80bc8dda2 # 2.4.11
      61b182f14920f871aeb8aed97246d759e1d3a6e2efe2c534fb179fce0848901c doctest-dev LICENSE.txt doctest/doctest.h)
  set(fmt fmtlib/fmt f5e54359df4c26b6230fc61d38aa294581393084 # 10.1.1
      8bbd316e98b33a1147eceb14dffec21b985ce3f90ed6a840cf1eb4251e660ead libfmt-dev LICENSE.rst include)
  set(nlohmann_json nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03 # 3.11.3
      590c4bda0acd445f13043c5ae9b4bbd456e856e5de7e157cdb1a83feadbcc999 nlohmann-json3-dev LICENSE.MIT include)
  set(tomlplusplus marzer/tomlplusplus 30172438cee64926dc41fdd9c11fb3ba5b2ba9de # 3.4.0
      ce729c846a8cb1d74f326f4fa6135090e98468508f9017e17cafe9d0552a8f04 libtomlplusplus-dev LICENSE include)
  set(utf8cpp nemtrif/utfcpp 6be08bbea14ffa0a5c594257fb6285a054395cd7 # 4.0.5
      46c0bcacc948296b9406afe14fd9be651beccf96449ac22bcc5dc6fa41fa3fbd libutfcpp-dev LICENSE source)
  set(zycore zyantific/zycore-c 0b2432ced0884fd152b471d97ecf0258ff4d859f # 1.5.2
      e01dd3619d4f45ad7638828a965c5c4da51e93babff7ef271344a63a205997b1 libzycore-dev LICENSE include)
  set(zydis zyantific/zydis a2278f1d254e492f6a6b39f6cb5d1f5d515659dc # 4.1.1
      49bf7bc28f5aab2678a4a39a8f42dedbda0cc651d3e4c576bae46b16963a9a51 libzydis-dev LICENSE include src)

  set(pin_files ${${name}})
  list(POP_FRONT pin_files pin_repository pin_commit pin_digest pin_package pin_licence)
  return(PROPAGATE pin_repository pin_commit pin_digest pin_package pin_licence pin_files)
endfunction()

# Sets `digest` to the SHA-256 of what `sha256sum` prints for the folder's files, in the order of their names.
function(hashjit_digest_folder folder)
  file(GLOB_RECURSE files RELATIVE ${folder} ${folder}/*)
  set(listing "")
  foreach(file IN LISTS files)
    file(SHA256 ${folder}/${file} digest)
    string(APPEND listing "${digest}  ${file}\n")
  endforeach()
  string(SHA256 digest "${listing}")
  return(PROPAGATE digest)
endfunction()

# Makes `folder` of the archive's pinned files, or else makes nothing and says why in `failure`.
function(hashjit_unpack name archive folder)
  hashjit_read_pin(${name})
  set(scratch ${folder}.partial)
  file(REMOVE_RECURSE ${scratch})
  file(MAKE_DIRECTORY ${scratch}/all ${scratch}/kept)
  # An archive that won't open fails by its digest, where file(ARCHIVE_EXTRACT) would stop CMake.
  execute_process(COMMAND ${CMAKE_COMMAND} -E tar xf ${archive} WORKING_DIRECTORY ${scratch}/all
                  OUTPUT_QUIET ERROR_QUIET)
  foreach(path IN LISTS pin_licence pin_files)
    file(GLOB found ${scratch}/all/*/${path})
    cmake_path(GET path PARENT_PATH parent)
    file(COPY ${found} DESTINATION ${scratch}/kept/${parent})
  endforeach()

  hashjit_digest_folder(${scratch}/kept)
  set(failure "")
  if(digest STREQUAL pin_digest)
    file(REMOVE_RECURSE ${folder})
    file(RENAME ${scratch}/kept ${folder})
  else()
    set(failure "its files have the digest ${digest}, not the pinned ${pin_digest}")
  endif()
  file(REMOVE_RECURSE ${scratch})
  return(PROPAGATE failure)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  hashjit_unpack(${NAME} ${ARCHIVE} ${FOLDER})
  if(failure)
    message(FATAL_ERROR "${ARCHIVE} is not the pinned ${NAME}: ${failure}.")
  endif()
endif()
