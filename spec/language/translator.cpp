// From a syntax tree to code. The translator decides Python's order of evaluation and its scopes: a name
// that a function assigns anywhere is local everywhere in it, and a comprehension has a scope of its own.
#include <unordered_map>
#include <utility>

#include "spec/language/code.hpp"

namespace hashjit::spec::language {
namespace {

class Translator {
 public:
  explicit Translator(Heap& heap) : heap_(heap) {}

  Code run(const Syntax& program, std::span<const std::string_view> predeclared) && {
    constexpr size_t usual_names = 128;
    slots_.reserve(usual_names);
    code_.functions.emplace_back();
    for (const std::string_view name : predeclared) slot_of(name);
    function_body(program);
    return std::move(code_);
  }

 private:
  using Kind = Syntax::Kind;
  using Op = Instruction::Op;
  using Label = uint32_t;  // an instruction's index

  [[nodiscard]] Label here() const { return static_cast<Label>(code_.instructions.size()); }

  Label emit(Op op, const Syntax& source, uint32_t operand = 0, Test test = Test::if_statement) {
    code_.instructions.push_back({op, source.token->op, test, operand, source.token->offset});
    return here() - 1;
  }

  void land(Label jump) { code_.instructions[jump].operand = here(); }

  void land_all(std::vector<Label>& jumps) {
    for (const Label jump : jumps) land(jump);
    jumps.clear();
  }

  void literal(const Syntax& source, Value value) {
    emit(Op::literal, source, static_cast<uint32_t>(code_.literals.size()));
    code_.literals.push_back(value);
  }

  // Scopes

  Slot new_slot(Variable variable) {
    code_.variables.push_back(variable);
    return static_cast<Slot>(code_.variables.size() - 1);
  }

  // A name that no open scope has declared is global.
  Slot& slot_of(std::string_view name) {
    const auto [entry, is_new] = slots_.try_emplace(name);
    if (is_new) entry->second = new_slot({name});
    return entry->second;
  }

  // The names in a target, or those that a function's statements assign.
  static void collect_names(const Syntax& node, std::vector<const Token*>& names) {
    if (node.kind == Kind::name || node.kind == Kind::function) return names.push_back(node.token);
    for (const Syntax* child = node.first; child != nullptr; child = child->next) {
      const bool binds = node.kind == Kind::block || node.kind == Kind::list || node.kind == Kind::tuple ||
                         child->kind == Kind::block ||
                         (node.kind == Kind::assignment && child != node.last) ||
                         (child == node.first && (node.kind == Kind::update || node.kind == Kind::loop));
      if (binds) collect_names(*child, names);
    }
  }

  struct Scope {
    Slot first_slot, end_slot;
    size_t hidden_before;
  };

  // Gives the names slots that are side by side, in the order of their first mention.
  Scope open_scope(const std::vector<const Token*>& names, bool in_comprehension) {
    for (const Token* name : names) slot_of(name->text);
    Scope scope = {static_cast<Slot>(code_.variables.size()), 0, hidden_.size()};
    for (const Token* name : names) {
      Slot& slot = slot_of(name->text);
      if (slot >= scope.first_slot) continue;
      hidden_.emplace_back(&slot, slot);
      slot = new_slot({name->text, function_, in_comprehension});
    }
    scope.end_slot = static_cast<Slot>(code_.variables.size());
    return scope;
  }

  void close_scope(const Scope& scope) {
    for (; hidden_.size() > scope.hidden_before; hidden_.pop_back())
      *hidden_.back().first = hidden_.back().second;
  }

  // Statements

  void function_body(const Syntax& block) {
    statement(block);
    literal(block, Value(Value::Kind::none));
    emit(Op::leave, block);
  }

  void statement(const Syntax& node) {
    switch (node.kind) {
      case Kind::assignment: return assignment(node);
      case Kind::update: return update(node);
      case Kind::branches: return branches(node);
      case Kind::function: return function(node);
      case Kind::discard:
        expression(*node.first);
        emit(Op::drop, node);
        return;
      case Kind::result:
        if (function_ == 0) refuse(node.token->offset, "this 'return' is outside any function");
        expression(*node.first);
        emit(Op::leave, node);
        return;
      case Kind::loop: {
        expression(*node.first->next);
        const Label head = begin_loop(node);
        statement(*node.last);
        return end_loop(node, head);
      }
      default:
        for (const Syntax* child = node.first; child != nullptr; child = child->next) statement(*child);
    }
  }

  // For a loop or a `for_clause`, whose sequence is on the stack.
  Label begin_loop(const Syntax& loop) {
    emit(Op::begin_loop, *loop.first->next);
    const Label head = emit(Op::next_item, loop);
    assign(*loop.first);
    return head;
  }

  void end_loop(const Syntax& source, Label head) {
    emit(Op::jump, source, head);
    land(head);
  }

  void branches(const Syntax& node) {
    std::vector<Label> exits;
    const Syntax* part = node.first;
    for (; part != nullptr && part->kind != Kind::block; part = part->next->next) {
      const Label skip = jump_unless(*part, Test::if_statement);
      statement(*part->next);
      exits.push_back(emit(Op::jump, node));
      land(skip);
    }
    if (part != nullptr) statement(*part);
    land_all(exits);
  }

  Label jump_unless(const Syntax& condition, Test test) {
    expression(condition);
    return emit(Op::jump_unless, condition, 0, test);
  }

  void function(const Syntax& node) {
    const Label skip = emit(Op::jump, node);
    const uint32_t index = static_cast<uint32_t>(code_.functions.size()),
                   parent = std::exchange(function_, index);
    std::vector<const Token*> names;
    collect_names(*node.first, names);
    collect_names(*node.last, names);
    const Scope scope = open_scope(names, false);
    for (uint32_t i = 0; i < node.first->child_count; ++i) {
      if (slot_of(names[i]->text) != scope.first_slot + i) {
        refuse(names[i]->offset, "two parameters are named '{}'", names[i]->text);
      }
    }
    code_.functions.push_back(
        {node.token->text, parent, here(), node.first->child_count, scope.first_slot, scope.end_slot});
    function_body(*node.last);
    close_scope(scope);
    function_ = parent;
    land(skip);
    emit(Op::define, node, index);
    emit(Op::store, node, slot_of(node.token->text));
  }

  void assignment(const Syntax& node) {
    const Syntax &first = *node.first, &value = *node.last;
    if (node.child_count == 2 && first.kind == Kind::tuple && value.kind == Kind::tuple &&
        first.child_count == value.child_count) {
      // Nothing can see the tuple in `a, b = b, a`, so it isn't made.
      children(value);
      emit(Op::reverse, value, value.child_count);
      return assign_each(first);
    }
    expression(value);
    for (const Syntax* target = &first; target != &value; target = target->next) {
      if (target->next != &value) emit(Op::copy, *target, 1);
      assign(*target);
    }
  }

  static bool ends_with(const Syntax& node, Kind link) {
    return node.kind == Kind::chain && node.last->kind == link;
  }

  // Takes the value from the stack.
  void assign(const Syntax& target) {
    if (target.kind == Kind::name) {
      emit(Op::store, target, slot_of(target.token->text));
    } else if (target.kind == Kind::tuple || target.kind == Kind::list) {
      emit(Op::unpack, target, target.child_count);
      assign_each(target);
    } else if (ends_with(target, Kind::index) || ends_with(target, Kind::slice)) {
      chain(target, target.last);
      children(*target.last);
      emit(target.last->kind == Kind::index ? Op::set_item : Op::set_slice, *target.last);
    } else {
      refuse(target.token->offset, "only a name, a list's item or a slice can be assigned to");
    }
  }

  void assign_each(const Syntax& targets) {
    for (const Syntax* target = targets.first; target != nullptr; target = target->next) assign(*target);
  }

  void update(const Syntax& node) {
    const Syntax& target = *node.first;
    if (target.kind == Kind::name) {
      children(node);
      emit(Op::update, node);
      return assign(target);
    }
    if (!ends_with(target, Kind::index)) {
      refuse(target.token->offset, "'{}' can change only a name or a list's item", node.token->text);
    }
    const Syntax& index = *target.last;
    chain(target, &index);
    children(index);
    emit(Op::copy, index, 2);
    emit(Op::get_item, index);
    expression(*node.last);
    emit(Op::update, node);
    // The next steps turn "list index result" into "result list index".
    emit(Op::reverse, index, 3);
    emit(Op::reverse, index, 2);
    emit(Op::set_item, index);
  }

  // Expressions

  void children(const Syntax& node) {
    for (const Syntax* child = node.first; child != nullptr; child = child->next) expression(*child);
  }

  void expression(const Syntax& node) {
    switch (node.kind) {
      case Kind::name: emit(Op::load, node, slot_of(node.token->text)); break;
      case Kind::chain: chain(node, nullptr); break;
      case Kind::comprehension: comprehension(node); break;
      case Kind::conditional: conditional(node); break;
      case Kind::list:
      case Kind::tuple:
        children(node);
        emit(node.kind == Kind::list ? Op::make_list : Op::make_tuple, node, node.child_count);
        break;
      case Kind::unary:
        children(node);
        emit(node.token->kind == Token::Kind::keyword ? Op::logical_not : Op::sign, node,
             static_cast<uint8_t>(node.token->text[0]));
        break;
      default:
        literal(node, literal_value(node));
        if (node.kind == Kind::keyword) children(node);
    }
  }

  Value literal_value(const Syntax& node) {
    const Token& token = *node.token;
    if (node.kind == Kind::absent) return Value(Value::Kind::none);
    if (node.kind == Kind::number) {
      return heap_.integer(token.kind == Token::Kind::number ? number_value(token) : token.text == "True");
    }
    const auto unquoted = [](std::string_view text) { return text.substr(1, text.size() - 2); };
    std::string& text =
        code_.strings.emplace_back(node.kind == Kind::keyword ? token.text : unquoted(token.text));
    for (const Syntax* part = node.first; node.kind == Kind::string && part != nullptr; part = part->next) {
      text += unquoted(part->token->text);
    }
    return Value::at(Value::Kind::string, code_.strings.size() - 1);
  }

  void conditional(const Syntax& node) {
    const Label otherwise = jump_unless(*node.first->next, Test::conditional);
    expression(*node.first);
    const Label exit = emit(Op::jump, node);
    land(otherwise);
    expression(*node.last);
    land(exit);
  }

  // Evaluates a chain up to the link `stop`.
  void chain(const Syntax& node, const Syntax* stop) {
    expression(*node.first);
    for (const Syntax* link = node.first->next; link != stop; link = link->next) {
      if (link->kind != Kind::operation) {
        children(*link);
        emit(suffix_op(*link), *link, link->child_count);
      } else if (is_comparison(link->token->op)) {
        link = comparisons(link);
      } else if (is_arithmetic(link->token->op)) {
        children(*link);
        emit(Op::operate, *link);
      } else {
        const bool is_and = link->token->op == Operator::logical_and;
        const Label settled =
            emit(Op::short_circuit, *link, 0, is_and ? Test::logical_and : Test::logical_or);
        children(*link);
        land(settled);
      }
    }
  }

  static Op suffix_op(const Syntax& link) {
    if (link.kind == Kind::index) return Op::get_item;
    if (link.kind == Kind::slice) return Op::get_slice;
    if (link.kind == Kind::append) return Op::append;
    return link.first != nullptr && link.first->kind == Kind::keyword ? Op::call_by_keywords : Op::call;
  }

  // `a < b < c` is `a < b and b < c`, with `b` evaluated once. Returns the last link of such a run.
  const Syntax* comparisons(const Syntax* link) {
    std::vector<Label> failures;
    for (; link->next != nullptr && is_comparison(link->next->token->op); link = link->next) {
      children(*link);
      failures.push_back(emit(Op::compare_link, *link));
    }
    children(*link);
    emit(Op::operate, *link);
    land_all(failures);
    return link;
  }

  void comprehension(const Syntax& node) {
    const Syntax* const first_clause = node.first->next;
    emit(Op::make_list, node, 0);
    expression(*first_clause->last);  // Only this sequence is outside the comprehension's scope.
    std::vector<const Token*> names;
    for (const Syntax* clause = first_clause; clause != nullptr; clause = clause->next) {
      if (clause->kind == Kind::for_clause) collect_names(*clause->first, names);
    }
    const Scope scope = open_scope(names, true);
    for (Slot slot = scope.first_slot; slot < scope.end_slot; ++slot) emit(Op::unassign, node, slot);
    std::vector<Label> heads;
    for (const Syntax* clause = first_clause; clause != nullptr; clause = clause->next) {
      if (clause->kind == Kind::for_clause) {
        if (clause != first_clause) expression(*clause->last);
        heads.push_back(begin_loop(*clause));
      } else {
        const Label skip = jump_unless(*clause, Test::filter);
        code_.instructions[skip].operand = heads.back();
      }
    }
    expression(*node.first);
    emit(Op::collect, node, static_cast<uint32_t>(heads.size()));
    for (; !heads.empty(); heads.pop_back()) end_loop(node, heads.back());
    close_scope(scope);
  }

  Heap& heap_;
  Code code_;
  uint32_t function_ = 0;
  std::unordered_map<std::string_view, Slot> slots_;  // what each name means at this point
  std::vector<std::pair<Slot*, Slot>> hidden_;        // what they meant outside the open scopes
};

}  // namespace

Code translate(const Syntax& program, std::span<const std::string_view> predeclared, Heap& heap) {
  return Translator(heap).run(program, predeclared);
}

}  // namespace hashjit::spec::language
