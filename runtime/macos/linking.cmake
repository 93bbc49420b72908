# From macOS 12 on, Apple's linker binds at once by itself, and no library with thread-local variables is unloaded.
set(safe_linking "")
set(shared_linking LINKER:-exported_symbols_list,${CMAKE_CURRENT_LIST_DIR}/exports.txt)
