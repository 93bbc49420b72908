# Installs the notices alone, which takes no compiler.
cmake_minimum_required(VERSION 3.25)
project(notices LANGUAGES NONE)
include(../../../cmake/notices.cmake)
hashjit_library_notices()
hashjit_install_notices(. copyright)
