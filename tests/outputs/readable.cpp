// What a person who reads emitted C or Verilog is promised: names, comments and layout.
#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "codegen/outputs/common.hpp"
#include "codegen/outputs/outputs.hpp"
#include "spec/portable.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/bytes.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using namespace hashjit::test;

size_t mentions_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

const std::vector<std::string> each_kind = {
    "sha256,rounds=18", "md5,rounds=5",      "sha1,rounds=18",
    "sha512,rounds=3",  "sha3-256,rounds=2", "blake2s,rounds=2",
    "blake3,rounds=2",  "sm3,rounds=18",     "sha1,first_round=20,rounds=4"};

}  // namespace

TEST_CASE("statements stand under their rounds, and are named for them") {
  // SM3 needs a message word four rounds before the one that it is named for.
  const std::regex heading(R"( *// Round (\d+))"), definition(R"( *(?:const \w+|wire \[\d+:0\]) (\w+) = .*)"),
      other_name(R"([hm]\d+(_next)?|result\d+|r\d+_w\d|blocks|end)");
  for (const std::string& name : each_kind) {
    const spec::Spec spec = spec::parse(name);
    for (const std::string& text :
         {emit_c(spec), emit_verilog(spec, 3, true), emit_verilog(spec, 1, false)}) {
      INFO(name);
      for (unsigned round = 0; round < spec.rounds; ++round)
        CHECK(mentions(text, fmt::format("// Round {}\n", round)));
      std::istringstream lines(text);
      std::string stem = "no round yet";
      for (std::string line; std::getline(lines, line);) {
        INFO(line);
        std::smatch found;
        if (std::regex_match(line, found, heading)) stem = "r" + found.str(1) + "_";
        if (std::regex_match(line, found, definition))
          CHECK((found.str(1).starts_with(stem) || std::regex_match(found.str(1), other_name)));
      }
    }
  }
}

TEST_CASE("a wire named for a variable holds what the trace shows") {
  if (find_tool("the names of wires", {"iverilog"}).empty()) return;
  const spec::Spec spec = spec::parse("sha256,rounds=20,name=named");
  const Bytes state(spec.state_size(), 0x5a), block(spec.block_size(), 0xc3);
  const spec::Round round = spec::trace(spec, state.data(), block.data())[17];
  const Folder folder;
  folder.write("core.v", emit_verilog(spec, 1, false));
  folder.write("bench.v", "module bench; named_core core(.in_state(256'h" + spec::to_hex(state) +
                              "), .in_block(512'h" + spec::to_hex(block) +
                              "));\ninitial #1 $display(\"%h %h %h\", core.r17_w, core.r17_a, core.r17_e);\n"
                              "endmodule\n");
  CHECK(folder.run("iverilog core.v bench.v -o bench && vvp -n bench") ==
        fmt::format("{:08x} {:08x} {:08x}\n", round.schedule[0], round.variables[0], round.variables[4]));
}

TEST_CASE("a core has one block of registers for each stage") {
  for (const std::string& name : each_kind) {
    for (const unsigned stages : {1, 2, 7, 100}) {
      INFO(name, " in ", stages, " stages");
      CHECK(mentions_of(emit_verilog(spec::parse(name), stages, stages != 2), "always @") == stages);
    }
  }
}

TEST_CASE("no bytes are swapped only to be swapped back") {
  for (const char* name : {"sha256", "sha1", "sha512", "sm3", "md5", "blake2s"}) {
    INFO(name);
    const spec::Spec spec = spec::parse(name + std::string(",rounds=4"));
    for (const char* shape : {"blocks", "chain", "pbkdf2", "layout:input=80/digest"}) {
      CHECK_FALSE(mentions(emit_c(spec, parse_shape(spec, shape)), "swap"));
      // A kernel swaps only whole words, as it loads or stores them.
      const std::string kernel = emit_opencl(spec, parse_shape(spec, shape));
      const std::regex at_memory(R"(_swap_half|_swap\((u\w+ x\)|\w+_get)|_put\(output\s+\+ \d+, \w+_swap)");
      CHECK_FALSE(mentions(std::regex_replace(kernel, at_memory, ""), "swap"));
    }
  }
  for (const char* name : {"sha256", "sha1", "sha512", "sm3"})
    CHECK_FALSE(mentions(emit_verilog(spec::parse(name), 4, true), "swap"));
  // A port has its first byte highest. So MD5 swaps its 20 input words and 4 output words, and defines how.
  CHECK(mentions_of(emit_verilog(spec::parse("md5"), 4, true), "swap_bytes(") == 20 + 4 + 1);
}

TEST_CASE("a long formula is folded, and indented by its open parentheses") {
  Text text;
  const std::string x(60, 'x'), y(60, 'y');
  text.statement(2, fmt::format("a = {0} + ({1} ^ {1} ^ {1});", x, y));
  CHECK(text.take() == fmt::format("  a = {0}\n      + ({1}\n         ^ {1}\n         ^ {1});\n", x, y));
}

TEST_CASE("by default a core has a stage for each round, and one more") {
  CHECK(default_stages(spec::parse("sha256")) == 65);
  CHECK(default_stages(spec::parse("sha1,first_round=20,rounds=40")) == 41);
  CHECK(default_stages(spec::parse("sha3-256")) == 25);
}
