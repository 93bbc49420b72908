# From macOS 12 on, Apple's linker binds at once by itself. macOS never unloads a library that has thread-local
# variables, and hidden visibility does the work of a list of exports.
set(safe_linking "")
set(shared_linking "")
