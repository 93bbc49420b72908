// Programs that are refused, and what each message must say.
#include "tests/language/support.hpp"

namespace hashjit::test {

TEST_CASE("a refusal gives the place and the cause, and shows the line") {
  CHECK(refusal(compress_with("a = w[b & 3]")) ==
        "line 10, column 8: a word can't be an index, since the address would depend on the message\n"
        "     a = w[b & 3]\n"
        "           ^");
  CHECK(refusal(program_with("def f(x):\r\n\treturn x // 0\r\n\r\ny = f(1)\r\n")) ==
        "line 9, column 11: '//' divides by zero (in f, called from line 11)\n"
        "     return x // 0\n"
        "              ^");
  CHECK(refusal("\xef\xbb\xbf# hashjit-program 2") ==
        "line 1, column 19: this program is in version '2' of the language, and this hashjit knows only "
        "version 1\n"
        "    # hashjit-program 2\n"
        "                      ^");
}

TEST_CASE("the line that a refusal shows is short, and safe for a terminal") {
  CHECK(refusal(program_with("x = $  # \x1b[2J é")).ends_with("\n    x = $  # \\x1b[2J é\n        ^"));
  CHECK(refusal(program_with("# é\x01\xff")).ends_with("\n    # é\\x01\\xff\n           ^"));
  const std::string padding(1000, ' ');
  CHECK(refusal(program_with("x =" + padding + "$" + padding + "1"))
            .ends_with("\n    ..." + std::string(70, ' ') + "$" + std::string(36, ' ') + "...\n" +
                       std::string(77, ' ') + "^"));
}

TEST_CASE("arguments, frames and finishing steps are declared once, at the top level") {
  check_refused(compress_with, {{R"(a = argument("key", 0, 1))", "argument can't be called from the mode's"},
                                {R"(a = given("key"))", "given can't be called from the mode's"},
                                {"frame([], [])", "frame can't be called from the mode's"},
                                {"a = select(a, b)", "select takes a word and two to choose from"},
                                {"a = select(a, [b], b)", "select takes a word or an integer, not a list"}});
  check_refused(
      program_with,
      {
          {R"(x = argument("key", 2, 1))", "an argument's bounds are in order, from 0 to 4096 bytes"},
          {R"(x = argument("key", 0, 4097))", "an argument's bounds are in order"},
          {R"(x = argument("Key", 0, 1))", "an argument is named as a parameter is"},
          {R"(x = given("hmac_key"))", "but not hmac_key"},
          {R"(x = [1, 2][argument("key", 1, 1)[0]])", "a word can't be an index"},
          {"frame([1], [])", "a frame must be empty where no argument is given"},
          {"frame(1, [])", "each side of a frame must be a list of words"},
          {R"(frame(argument("key", 1, 1), [0] * 257))",
           "at most 9216 and 256 bytes, and this has 1 and 257"},
          {R"(frame(argument("key", 1, 1) * 9217, []))", "a frame has at most 9216"},
          {"frame([], [])\nframe([], [])", "the message has a frame already"},
          {"finishing_step(1)\nfinishing_step(1)", "the program has a finishing step already"},
          {"iv = [0] * 8\nmode = blake3_tree()\nframe([], [])", "a tree's message can't have a frame"},
          {"mode = blake3_tree(flags=8)", "flags is a multiple of 16"},
          {"finishing_step(compress)", "this mode needs 'def finish(state):'"},
          {"def f(state): return state[:1]\nfinishing_step(f)", "finish must return 2 words"},
          {"mode = sponge(rate_words=1, first_pad=1, last_pad=0)\ndef permute(s): return "
           "s\nfinishing_step(permute)",
           "only merkle_damgard and haifa have a finishing step"},
      });
}

TEST_CASE("an argument can't reach the block function") {
  const std::vector<spec::ArgumentSize> given = {{"key", 1}};
  for (const std::string use : {"key[0] + state[0]", "key[0]", "first", "rotr(first, 1)"}) {
    const std::string text = program_with(R"(key = argument("key", 1, 1)
first = key[0] + 1
def compress(state, w): return [)" + use + ", 1]");
    CHECK_THROWS_WITH(spec::define(text, {}, spec::Tokens::dropped, given),
                      doctest::Contains("a word of an argument, which can enter only iv and frame"));
  }
}

TEST_CASE("a program may have its own meaning for a built-in name") {
  CHECK(refusal(program_with(
            "frame = given = 3\ndef select(x): return x\ndef finish(): pass\nargument = select(frame)")) ==
        "accepted");
}

TEST_CASE("data can't decide anything") {
  check_refused(
      compress_with,
      {
          {"a = w[a]", "a word can't be an index, since the address would depend on the message"},
          {"w[a] = b", "a word can't be an index"},
          {"w[a] ^= b", "a word can't be an index"},
          {"w = w[a:]", "a word can't be a slice's bound, since the addresses"},
          {"w = w[:a]", "a word can't be a slice's bound"},
          {"w[::a] = w", "a word can't be a slice's bound"},
          {"a = a == b", "a word can't be compared, since the outcome"},
          {"a = 0 < a", "a word can't be compared"},
          {"a = 0 < a < 5", "a word can't be compared"},
          {"a = [a] == [b]", "only integers can be compared"},
          {"if a: pass", "a word can't be the condition of an 'if', since the branch taken"},
          {"if a: pass", "choose with 'select(word, x, y)'"},
          {"if a == 0: pass", "choose with 'select(word, x, y)'"},
          {"if 0: pass\nelif 0 or a: pass", "a word can't be the condition of an 'if'"},
          {"a = a and b", "a word can't be tested by 'and'"},
          {"a = a or b", "a word can't be tested by 'or'"},
          {"a = not a", "a word can't be tested by 'not'"},
          {"a = 1 if a else 2", "a word can't be the condition of a conditional expression"},
          {"w = [x for x in w if x]", "a word can't be a comprehension's condition, since the list's length"},
          {"for i in range(a): pass", "a word can't be a range's bound, since the number of passes"},
          {"for i in each_round(0, 4, a): pass", "a word can't be a range's bound"},
          {"for i in a: pass", "a loop goes over a list or a range, and this is a word"},
          {"a = a << b", "a word can't be a shift's amount"},
          {"a = 1 >> b", "a word can't be a shift's amount"},
          {"a = rotr(a, b)", "a word can't be a rotation's amount"},
          {"a = rotl(1, b)", "a word can't be a rotation's amount"},
          {"a = a * 3", "a word can't be multiplied"},
          {"a = 3 // a", "a word can't be divided"},
          {"a %= 3", "'%' is for integers"},
          {"w = [0] * a", "a word can't be a list's repeat count"},
          {"w = a * [0]", "a word can't be a list's repeat count"},
          {"a = param('n', a, 0, 9)", "a word can't be a parameter's default or bound"},
          {"a = param('n', 1, 0, a)", "a word can't be a parameter's default or bound"},
          {"w = param('n', w)", "a word can't be a parameter's default or bound"},
          {"w = root_fractions(2, a)", "a word can't be an argument of root_fractions"},
          {"w = haifa(block_words=a)", "a word can't be a mode's argument"},
          {"a = w[word(1) + 1]", "a word can't be an index, even a constant one"},
          {"a = w[rotr(1, 0)]", "a word can't be an index, even a constant one"},
          {"a = w[a & 0]", "a word can't be an index"},
      });
}

TEST_CASE("no call of the mode's function can leave anything for the next") {
  check_refused(compress_with, {
                                   {"iv[0] = a", "a change to it would reach the next block"},
                                   {"iv.append(a)", "would reach the next block"},
                                   {"iv[:1] = w", "would reach the next block"},
                                   {"v = iv\nv += w", "would reach the next block"},
                                   {"v = iv\nv *= 2", "would reach the next block"},
                                   {"known('', '00')", "known can't be called from the mode's function"},
                               });
  CHECK(refusal(compress_with("v = iv[:]\nv[0] = a\nstate[0] = w[0] = b")) == "accepted");
}

TEST_CASE("words refuse what they don't have") {
  check_refused(compress_with,
                {
                    {"a = -a", "a word has no sign; write '0 - x'"},
                    {"a = +a", "a word has no sign"},
                    {"a = a << 32", "a word's shift is from 0 to 31, and this is 32"},
                    {"a = a >> -1", "a word's shift is from 0 to 31, and this is -1"},
                    {"a = a ^ w", "'^' can't take a word and a list"},
                    {"a = a[0]", "only a list can be indexed, and this is a word"},
                    {"a = rotr(w, 1)", "rotr takes a word or an integer, not a list"},
                    {"a = rotl(a)", "rotl takes a word and an amount, and this call has 1 argument"},
                });
}

TEST_CASE("Python that the language lacks is refused by name") {
  check_refused(
      program_with,
      {
          {"while 1: pass", "'while' is not part of the language; use 'for'"},
          {"import math", "'import' is not part"},
          {"for i in iv: break", "'break' is not part"},
          {"x = None", "'None' is not part"},
          {"x = lambda: 1", "'lambda' is not part"},
          {"def f():\n global x", "'global' is not part"},
          {"x = 2 ** 5", "'**' is not part of the language; a power of two is '1 << n'"},
          {"x = 4 / 2", "'//' divides integers"},
          {"x = 4 >>> 2", "use rotr(x, n)"},
          {"x = {}", "'{' is not part"},
          {"x = (y := 1)", "':=' is not part"},
          {"x = 1.5", "no fractions"},
          {"x = 1 in iv", "'in' is only for loops"},
          {"x = 1 not in iv", "'in' is only for loops"},
          {"x = sum(iv)", "Python's 'sum' is not part"},
          {"x = len(i for i in iv)", "a comprehension must be in '[' and ']'"},
          {"x = iv.pop()", "only a list's 'append' can follow a '.'"},
          {"x, *y = iv", "'*' can't unpack"},
          {"x = b'00'", "a string can't have a prefix"},
          {"x = '\\n'", "a string can't have a backslash"},
          {"'''Notes.'''", "triple quotes"},
          {"x = 'a' + 'b'", "'+' can't take a string and a string"},
          {"def f(x=1): pass", "a parameter can't have a default"},
          {"x = compress(state=1, w=2)", "only a mode's arguments have keywords"},
          {"for i in iv: pass\nelse: pass", "a 'for' can't have an 'else'"},
          {"iv[:1] += [1]", "'+=' can change only a name or a list's item"},
          {"def f(): return g()\ndef g(): return f()\nf()",
           "f is already running, and the language has no recursion"},
          {"def f():\n def g(): pass\n return g\nf()()",
           "g can't be called once the call of f that defined it has returned"},
          {"def f(h):\n def g(): pass\n if h: h[0]()\n return [g]\nf(f([]))", "g can't be called once"},
      });
}

TEST_CASE("slips in the text are explained") {
  using namespace std::string_literals;
  check_refused(program_with,
                {
                    {"x = (1 +\ny = 2", "line 8, column 5: this '(' is never closed"},
                    {"x = (1,\n2]", "line 9, column 2: this ']' doesn't match the '(' on line 8"},
                    {"x = 1)", "this ')' closes nothing"},
                    {"x = 'abc", "this string is never closed"},
                    {"x = 1 +", "expected a value, but found the end of the line"},
                    {"x = [1 2]", "expected ',' or ']', but found '2'"},
                    {"x = 1\n+ 2", "nothing uses this value"},
                    {"if iv = 1: pass", "'==' compares"},
                    {"if iv\n pass", "expected ':'"},
                    {"if iv:", "line 8, column 7: expected an indented block"},
                    {" x = 1", "this line is indented, but the line before it opens no block"},
                    {"if iv:\n  x = 1\n y = 2", "matches no outer block's"},
                    {"if iv:\n\tx = 1\n        y = 2", "mixes tabs and spaces"},
                    {"else: pass", "this 'else' follows no 'if'"},
                    {"return 1", "outside any function"},
                    {"x = 6a09e667", "'6a09e667' is not a number; hex starts with '0x'"},
                    {"x = 012", "a decimal number can't start with 0"},
                    {"x = \xe2\x80\x9c"
                     "big",
                     "only a comment can have a character outside ASCII"},
                    {"# note\rx = 1", "a carriage return stands alone"},
                    {"# \0"s, "the character '\\x00' can't be here"},
                    {"x = 1 \\", "no line follows this backslash"},
                    {"len(iv) = 1", "only a name, a list's item or a slice can be assigned to"},
                });
  CHECK(refusal("").starts_with("line 1, column 1: a program's first line is '# hashjit-program 1'"));
  CHECK(refusal("# hashjit-program1\n").starts_with("line 1, column 1: a program's first line"));
  CHECK(refusal("# hashjit-program 10\n").find("version '10'") != std::string::npos);
}

TEST_CASE("slips in names and values are explained") {
  check_refused(
      program_with,
      {
          {"x = rotrr(1, 2)", "'rotrr' is not defined; did you mean 'rotr'?"},
          {"K = 1\nx = k", "'k' is not defined; did you mean 'K'?"},
          {"def f(total): return totl\nf(1)", "did you mean 'total'?"},
          {"x = y\ny = 1", "'y' has no value yet"},
          {"def f(): iv += [1]\nf()", "'iv' has no value yet; f assigns it, so it is local to f"},
          {"x = iv[2]", "index 2 is outside a list of 2 items"},
          {"x, y, z = iv", "2 items can't be unpacked into 3 targets"},
          {"x = compress(1)", "compress takes 2 arguments, and this call has 1"},
          {"x = iv(0)", "only a function can be called, and this is a list"},
          {"x = iv.append(1) + 1", "the result of a call that returns nothing"},
          {"x = 1 << 127", "the result of '<<' doesn't fit a signed integer of 128 bits"},
          {"x = (1 << 126) * 2", "the result of '*' doesn't fit"},
          {"x = (1 << 126) + (1 << 126)", "the result of '+' doesn't fit"},
          {"x = -(-1 << 127)", "the result of '-' doesn't fit"},
          {"x = (-1 << 127) // -1", "the result of '//' doesn't fit"},
          {"x = range(0, -1 << 127, -1)", "doesn't fit"},
          {"x = 0x8" + repeated("0", 31), "this number doesn't fit"},
          {"known('61 62', '00')", "a known answer's message is in hex digits alone, and this has ' '"},
          {"known('61', 'AB')",
           "a known answer's digest is in lower-case hex digits alone, and this has 'A'"},
          {"known('616', 'ab')", "odd number of hex digits"},
          {"known(0x61, 'ab')", "must be a string, not an integer"},
      });
}

TEST_CASE("what a program defines is checked") {
  check_refused(program_with,
                {
                    {"word_bits = 16", "line 8, column 1: word_bits is 32 or 64, not 16"},
                    {"x = word(1)\nword_bits = 64", "line 9, column 1: word_bits has changed"},
                    {"byte_order = 'Big'", R"(byte_order is "big" or "little", not 'Big')"},
                    {"iv = 5", "iv must be a list of words, not an integer"},
                    {"iv = [[1]]", "iv must be a list of words, and it holds a list"},
                    {"iv = []", "a state has from one word"},
                    {"mode = haifa", "mode must be a call of"},
                    {"mode = merkle_damgard(16, 2)", "need their keywords: block_words=, length_words="},
                    {"mode = merkle_damgard(block_words=16)", "needs the argument 'length_words'"},
                    {"mode = haifa(block_word=16)", "did you mean 'block_words'?"},
                    {"mode = haifa(block_words=1, block_words=1)", "'block_words' is given twice"},
                    {"mode = haifa(block_words=0)", "block_words is at least 1"},
                    {"mode = merkle_damgard(block_words=4, length_words=-1)", "length_words is at least 0"},
                    {"mode = haifa(block_words=4)",
                     "this mode needs 'def compress(state, block, count_low, count_high, last):'"},
                    {"mode = sponge(rate_words=1, first_pad=256, last_pad=0)", "first_pad is a byte"},
                    {"mode = sponge(rate_words=3, first_pad=1, last_pad=0)",
                     "a rate of 3 words doesn't fit a state of 2"},
                    {"mode = sponge(rate_words=1, first_pad=1, last_pad=0)",
                     "must define permute, as in 'def permute(state):'"},
                    {"mode = blake3_tree()", "a state of eight words of 32 bits"},
                    {"def compress(state, w): pass", "compress ends without returning its words"},
                    {"def compress(state, w):\n return w",
                     "line 9, column 2: compress must return 2 words, and this is 4"},
                    {"def compress(state, w): return [state, 1]",
                     "compress's result must be a list of words, and it holds a list"},
                });
  const auto bare = [](const std::string& text) { return heading + text; };
  check_refused(bare,
                {
                    {"", "the program must define word_bits, as in 'word_bits = 32'"},
                    {"wordbits = 32", "line 2, column 1: the program defines 'wordbits' but not 'word_bits'"},
                    {"iv = root_fractions(2, 8)", "set word_bits before it"},
                });
}

}  // namespace hashjit::test
