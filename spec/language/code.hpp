// A program as instructions for a stack machine, which runs without recursion and looks up no names.
//
// No function can call itself, even through another. So each variable, local or not, has one slot for the
// whole run.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/language/operations.hpp"
#include "spec/language/parser.hpp"
#include "spec/language/values.hpp"

namespace hashjit::spec::language {

using Slot = uint32_t;

struct Instruction {
  // The comments give what each takes from the stack, and after "->" what it leaves. `n` is the operand.
  enum class Op : uint8_t {
    literal,        // -> literals[n]
    load,           // -> slot n
    store,          // value ->
    unassign,       // Empties slot n.
    copy,           // n values -> the same, twice
    drop,           // value ->
    reverse,        // n values -> the same, the last one first
    operate,        // x y -> result
    update,         // the same, in place
    sign,           // x -> result, where n is the sign's character
    logical_not,    // x -> result
    compare_link,   // x y -> y if the comparison holds; otherwise it leaves 0 and jumps to n
    short_circuit,  // x -> x and a jump to n, if x settles the `and` or the `or`
    jump,
    jump_unless,  // condition ->
    make_list,    // n items -> list
    make_tuple,
    unpack,            // sequence -> its n items, the first one on top
    get_item,          // sequence index -> item
    set_item,          // item list index ->
    get_slice,         // sequence start stop step -> items
    set_slice,         // items list start stop step ->
    append,            // list item -> none
    collect,           // item -> ; it goes to a comprehension's list, which lies under the places of n loops
    begin_loop,        // sequence -> sequence position; the next instruction is `next_item`
    next_item,         // sequence position -> the same and an item; at the end it drops them and jumps to n
    define,            // -> functions[n]
    call,              // function, n arguments -> result
    call_by_keywords,  // function, n pairs of a string and an argument -> result
    leave,             // result ->
  };

  Op op;
  Operator binary = Operator::none;
  Test test = Test::if_statement;
  uint32_t operand = 0;
  Offset offset = 0;
};

struct FunctionCode {
  std::string_view name;
  uint32_t parent = 0;  // the function whose body defines it
  uint32_t entry = 0;
  uint32_t parameter_count = 0;
  Slot first_slot = 0, end_slot = 0;  // its local variables, with the parameters first
};

struct Variable {
  std::string_view name;
  uint32_t function = 0;
  bool in_comprehension = false;
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<Value> literals;
  std::vector<std::string> strings;
  std::vector<FunctionCode> functions;  // The first is the program's top level.
  std::vector<Variable> variables;      // one for each slot
};

// The global variables in `predeclared` get the first slots, in order.
Code translate(const Syntax& program, std::span<const std::string_view> predeclared, Heap& heap);

}  // namespace hashjit::spec::language
