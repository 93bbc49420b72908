# The fingerprint of the planner and its models waits until the engine's targets exist.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL include engine/planning/fingerprint.cmake)
