# From macOS 12 on, Apple's linker binds at once by itself. macOS never unloads a library that has thread-local
# variables, and the library exports only what the public headers declare.
set(safe_linking "")
set(shared_linking "")
