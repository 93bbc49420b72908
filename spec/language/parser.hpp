// From tokens to a syntax tree.
//
// Whatever a program can repeat without nesting is flat in the tree: `a + b + c`, `a[i][j]`, `elif` and a
// comprehension's clauses. So the limits on nesting also bound the stack of whatever walks the tree.
#pragma once

#include <deque>
#include <vector>

#include "spec/language/lexer.hpp"

namespace hashjit::spec::language {

struct Syntax {
  // The comments list each kind's children.
  enum class Kind : uint8_t {
    name,
    number,         // also True and False
    string,         // any strings that follow it, which Python joins to it
    absent,         // a slice's missing bound, or the value of a bare `return`
    list,           // the items
    tuple,          // the items
    comprehension,  // the item, then `for_clause`s and conditions
    for_clause,     // the target, the sequence
    unary,          // the operand
    conditional,    // the value if true, the condition, the value if false
    chain,          // a value, then links that apply to it from left to right

    // The links of a chain.
    operation,  // the right operand
    index,      // the index
    slice,      // the start, the stop, the step
    call,       // the arguments, all or none of which are `keyword`s
    keyword,    // the value
    append,     // the item

    block,       // the statements
    assignment,  // the targets, then the value
    update,      // the target, the value
    discard,     // a call
    branches,    // conditions and blocks in turn, and perhaps the block of `else`
    loop,        // the target, the sequence, the block
    function,    // a tuple of the parameters' names, the block
    result,      // the value to return
  };

  Kind kind;
  const Token* token;  // what a refusal points at; it also holds any name, number or operator
  Syntax* first = nullptr;
  Syntax* last = nullptr;
  Syntax* next = nullptr;  // the parent's next child
  uint32_t child_count = 0;
};

// The first node is the program's block. The nodes point at each other and at the tokens.
std::deque<Syntax> parse_tokens(const std::vector<Token>& tokens);

}  // namespace hashjit::spec::language
