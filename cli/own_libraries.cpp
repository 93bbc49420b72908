// Compiles fmt and toml++ into the command, since Debian has them only as shared libraries. Those bring the
// shared C++ library along, and loading the three takes longer than all else in a small `sum`.
#define TOML_IMPLEMENTATION
#include <fmt/format-inl.h>
#include <toml++/toml.h>

// fmt's headers leave these templates to its library.
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
