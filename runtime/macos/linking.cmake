# Lazy binding would save registers, keys and all, on the stack. macOS never unloads a library that has
# thread-local variables, and exports only what the public headers declare.
set(safe_linking -Wl,-bind_at_load)
set(shared_linking "")
