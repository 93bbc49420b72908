# `now`: lazy binding would save registers, keys and all, on the stack. `nodelete`: the cache, and a thread that
# got no core in time, outlive dlclose. Whatever links the static library needs both as well.
set(safe_linking -Wl,-z,now,-z,nodelete)
set(shared_linking LINKER:--version-script=${exports})
