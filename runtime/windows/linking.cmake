# The DLL holds mingw's runtimes, and so needs no other. Windows binds at once, and the library pins itself.
set(safe_linking "")
set(shared_linking -static LINKER:--version-script=${exports})
