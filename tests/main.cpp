#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "tests/support/system.hpp"

// A test program that is run by hand fails on a fallback too.
[[maybe_unused]] const bool is_strict = (hashjit::test::set_variable("HASHJIT_STRICT", "1"), true);
