# Xcode 16 has std::jthread only on request.
target_compile_options(hashjit_command_runtime INTERFACE $<$<CXX_COMPILER_ID:AppleClang>:-fexperimental-library>)
