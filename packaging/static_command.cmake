# packaging/prefix includes this to link the command, and no other program, with -static. Before glibc 2.34, libstdc++
# refers to libpthread only weakly, so a program that didn't take all of it would crash on using a thread.
cmake_language(DEFER CALL target_link_options hashjit_command PRIVATE
               -static LINKER:--whole-archive,-lpthread,--no-whole-archive)
