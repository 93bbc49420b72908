// An outside program in C++: prints SHA-256 of "abc".
#include <cstdio>
#include <hashjit/hashjit.hpp>

int main() { std::puts(hashjit::compile("sha256")("abc").hex().c_str()); }
