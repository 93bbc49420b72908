// The match goes round by round, from the state's words. With the variables a to h in hand, the standard says
// what the next a and e are, apart from one addend that doesn't depend on the state: W + K. So the graph is
// searched for sums that differ from those formulas only by such an addend, and by the same one. Such sums
// become the newest variables. All comparing is of normal forms, so the spelling doesn't matter, and a match
// is a proof.
//
// A sum that logic or a rotation reads counts as an unknown word. That keeps each round's forms in terms of
// the variables before it, and marks the few sums that can be a variable. Only the last round's have no such
// reader.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codegen/analysis/normal_form.hpp"
#include "codegen/analysis/steps.hpp"

namespace hashjit::codegen {
namespace {

constexpr unsigned choice = (input_x & input_y) | (~input_x & input_z);
constexpr unsigned majority = (input_x & input_y) | (input_x & input_z) | (input_y & input_z);
constexpr unsigned odd = input_x ^ input_y ^ input_z;
constexpr std::array<unsigned, 4> sha1_functions = {choice, odd, majority, odd};
constexpr uint64_t minus = ~uint64_t{0};

std::vector<bool> find_opaque(const Graph& graph, const std::vector<bool>& on_state,
                              const Schedule& schedule) {
  std::vector<bool> opaque(graph.nodes.size());
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    // Of the message's own work, only an added constant is looked into.
    opaque[value] = !on_state[value] && !(node.op == Op::add && graph.nodes[node.args[1]].op == Op::constant);
    if (node.is_sum() || !on_state[value]) continue;
    for (const Value arg : node.operands()) opaque[arg] = opaque[arg] || graph.nodes[arg].is_sum();
  }
  for (const Value word : schedule.words) opaque[word] = true;
  return opaque;
}

class Matcher {
 public:
  Matcher(Compression& compression, const spec::Primitive& primitive, ShaKind kind)
      : graph_(compression.graph),
        wired_(kind == ShaKind::sha512 ? sha512_sigmas : sha256_sigmas),
        on_state_(depends_on_state(graph_, primitive)),
        is_opaque_(find_opaque(graph_, on_state_, compression.schedule)),
        forms_(graph_, primitive.word_bits, is_opaque_),
        sha_{.kind = kind} {
    for (Value word = 0; word < primitive.state_words; ++word)
      variables_.push_back({word, forms_.bitwise(word)});
  }

  ShaRounds run() {
    while (sha_.kind == ShaKind::sha1 ? sha1_round() : sha2_round()) {
    }
    sha_.feeds_forward = true;
    for (Value i = 0; i < variables_.size(); ++i)
      sha_.feeds_forward &= forms_.sum(graph_.outputs[i]) == forms_.plus(forms_.sum(i), sum_of(i));
    return sha_;
  }

  // The forms are of the graph as it was, so this comes last: it may add nodes.
  void name_words(ShaRounds& sha) {
    for (size_t t = 0; t < addends_.size(); ++t) sha.rounds[t].word = add_up(addends_[t]);
  }

  struct Miss {
    bool is_close = false;  // A sum has two of the round's parts.
    std::string cause;
  };

  // Looks at what follows the rounds that matched.
  Miss next_round() {
    const size_t round = sha_.rounds.size();
    using Part = std::pair<std::string_view, Sum>;
    const std::vector<Part> parts =
        sha_.kind == ShaKind::sha1
            ? std::vector<Part>{{"rotl(a, 5)", forms_.sum(forms_.rotated(variables_[0].bits, 27))},
                                {"f(b, c, d)", logic_of(sha1_functions[round / 20 % 4], 1)},
                                {"e", sum_of(4)}}
            : std::vector<Part>{{"Sigma0(a)", sigma_of(0, wired_.big0)},
                                {"Maj(a, b, c)", logic_of(majority, 0)},
                                {"Sigma1(e)", sigma_of(4, wired_.big1)},
                                {"Ch(e, f, g)", logic_of(choice, 4)}};
    std::vector<std::string_view> missing;
    for (const Part& part : parts) missing.push_back(part.first);
    bool is_close = false;
    for (Value value = 0; value < on_state_.size(); ++value) {
      if (!on_state_[value] || !graph_.nodes[value].is_sum()) continue;
      const Sum sum = forms_.definition(value);
      unsigned present = 0;
      for (const auto& [name, form] : parts) {
        if (!std::ranges::includes(sum.terms, form.terms)) continue;
        std::erase(missing, name);
        is_close |= ++present == 2;
      }
    }
    if (missing.empty())
      return {is_close,
              fmt::format("round {} doesn't add its terms up as {} does", round, to_string(sha_.kind))};
    return {is_close,
            fmt::format("round {} lacks {}'s {}", round, to_string(sha_.kind), fmt::join(missing, " and "))};
  }

  // About how many operations on the state follow those rounds.
  [[nodiscard]] size_t ending_size() const {
    const Value last = sha_.rounds.empty() ? 0 : sha_.rounds.back().a;
    return std::count(on_state_.begin() + last + 1, on_state_.end(), true);
  }

 private:
  struct Variable {
    Value value;  // no_value for a variable that SHA-1 has rotated
    Bitwise bits;
  };
  struct Found {
    Value value;
    Sum addend;
  };

  Sum sum_of(size_t variable) {
    const Variable& v = variables_[variable];
    return v.value != no_value ? forms_.sum(v.value) : forms_.sum(v.bits);
  }
  Sum logic_of(unsigned table, size_t first) {
    return forms_.sum(
        forms_.logic(table, variables_[first].bits, variables_[first + 1].bits, variables_[first + 2].bits)
            .value());
  }
  Sum sigma_of(size_t variable, const spec::Sigma& amounts) {
    return forms_.sum(forms_.sigma(variables_[variable].bits, amounts, false).value());
  }
  [[nodiscard]] Variable variable(Value value) const { return {value, forms_.bitwise(value)}; }

  bool sha2_round() {
    constexpr size_t a = 0, d = 3, e = 4, h = 7;
    const Sum t1 = forms_.plus(forms_.plus(sum_of(h), sigma_of(e, wired_.big1)), logic_of(choice, e));
    const Sum t2 = forms_.plus(sigma_of(a, wired_.big0), logic_of(majority, a));
    const Value after = std::min(variables_[a].value, variables_[e].value);
    const std::optional<Found> next_e = find(forms_.plus(t1, sum_of(d)), after);
    const std::optional<Found> next_a = find(forms_.plus(t1, t2), after);
    if (!next_e || !next_a || next_e->addend != next_a->addend) return false;
    std::shift_right(variables_.begin(), variables_.end(), 1);
    variables_[a] = variable(next_a->value);
    variables_[e] = variable(next_e->value);
    record(*next_a, next_e->value, 0);
    return true;
  }

  bool sha1_round() {
    constexpr size_t a = 0, b = 1, c = 2, e = 4;
    const Sum known = forms_.plus(forms_.sum(forms_.rotated(variables_[a].bits, 27)), sum_of(e));
    // One instruction runs four rounds, so they must have one function. The standard's is the likeliest.
    const size_t t = sha_.rounds.size();
    const bool may_change = t % 4 == 0;
    const unsigned likeliest = may_change ? t / 20 % 4 : sha_.rounds.back().stage;
    for (unsigned tried = 0; tried < (may_change ? sha1_functions.size() : 1); ++tried) {
      const unsigned stage = (likeliest + tried) % 4;
      const std::optional<Found> next =
          find(forms_.plus(known, logic_of(sha1_functions[stage], b)), variables_[a].value);
      if (!next) continue;
      std::shift_right(variables_.begin(), variables_.end(), 1);
      variables_[a] = variable(next->value);
      variables_[c] = {no_value, forms_.rotated(variables_[c].bits, 2)};
      record(*next, no_value, stage);
      return true;
    }
    return false;
  }

  void record(const Found& a, Value e, unsigned stage) {
    sha_.rounds.push_back({no_value, a.addend.constant, a.value, e, stage});
    addends_.push_back(a.addend);
  }

  // The sum later than `after` that is `wanted` plus an addend.
  std::optional<Found> find(const Sum& wanted, Value after) {
    constexpr unsigned most_tries = 8;
    const auto is_candidate = [&](Value value) { return on_state_[value] && graph_.nodes[value].is_sum(); };
    unsigned tries = 0;
    for (Value value = after + 1; value < graph_.nodes.size(); ++value) {
      if (!is_candidate(value) || !is_opaque_[value] || is_variable(value)) continue;
      if (std::optional<Found> found = compare(value, wanted)) return found;
      if (++tries == most_tries) break;
    }
    // Here a part of the sum may fit too, with a part of the addend. The whole comes last.
    for (auto value = static_cast<Value>(graph_.nodes.size()); tries < most_tries && value-- > after + 1;) {
      if (!is_candidate(value) || is_opaque_[value]) continue;
      if (std::optional<Found> found = compare(value, wanted)) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_variable(Value value) const {
    return std::ranges::any_of(variables_, [&](const Variable& v) { return v.bits.atoms[0].value == value; });
  }

  // The node that a term is, if it is just one.
  [[nodiscard]] Value lone_value(const Sum::Term& term) const {
    const bool is_lone =
        term[0].rotation == 0 && term[1].value == no_value && term[0].value < graph_.nodes.size();
    return is_lone ? term[0].value : no_value;
  }

  std::optional<Found> compare(Value candidate, const Sum& wanted) {
    const Sum difference = forms_.plus(forms_.definition(candidate), wanted, minus);
    Sum addend = difference;
    // Fast code often computes the new a from the new e.
    for (const auto& [term, times] : difference.terms) {
      const Value value = lone_value(term);
      if (value == no_value || !on_state_[value] || !graph_.nodes[value].is_sum() || is_variable(value))
        continue;
      addend =
          forms_.plus(forms_.plus(addend, {.terms = {{term, 1}}}, -times), forms_.definition(value), times);
    }
    const bool fits = std::ranges::all_of(addend.terms, [&](const auto& term) {
      return lone_value(term.first) != no_value && !on_state_[lone_value(term.first)] && term.second == 1;
    });
    return fits ? std::optional(Found{candidate, std::move(addend)}) : std::nullopt;
  }

  // A node for an addend without its constant: nearly always one word of the schedule.
  Value add_up(const Sum& addend) {
    const auto append = [&](const Node& node) {
      graph_.nodes.push_back(node);
      return static_cast<Value>(graph_.nodes.size() - 1);
    };
    Value total = addend.terms.empty() ? append({.op = Op::constant}) : addend.terms[0].first[0].value;
    for (size_t i = 1; i < addend.terms.size(); ++i)
      total = append({.op = Op::add, .args = {total, addend.terms[i].first[0].value, no_value}});
    return total;
  }

  Graph& graph_;
  const Sigmas& wired_;
  std::vector<bool> on_state_, is_opaque_;
  NormalForms forms_;
  std::vector<Variable> variables_;
  std::vector<Sum> addends_;  // of each round
  ShaRounds sha_;
};

bool is_standard_rule(const Graph& rule, ShaKind kind, unsigned word_bits) {
  NormalForms forms(rule, word_bits, std::vector<bool>(rule.nodes.size()));
  const auto back = [&](Value distance) { return forms.bitwise(16 - distance); };
  if (kind == ShaKind::sha1) {
    const Bitwise older = forms.logic(odd, back(16), back(14), back(8)).value();
    return forms.bitwise(rule.outputs[0]) == forms.rotated(forms.logic(odd, older, back(3), {}).value(), 31);
  }
  const Sigmas& wired = kind == ShaKind::sha512 ? sha512_sigmas : sha256_sigmas;
  Sum standard;
  for (const Bitwise& term : {back(16), forms.sigma(back(15), wired.small0, true).value(), back(7),
                              forms.sigma(back(2), wired.small1, true).value()})
    standard = forms.plus(standard, forms.sum(term));
  return forms.sum(rule.outputs[0]) == standard;
}

}  // namespace

void match_sha_rounds(Compression& compression, const spec::Primitive& primitive) {
  const bool is_sha1_size = primitive.state_words == 5 && primitive.word_bits == 32;
  if ((primitive.state_words != 8 && !is_sha1_size) || primitive.block_words == 0 ||
      primitive.extra_words != 0)
    return;
  const ShaKind kind = is_sha1_size                ? ShaKind::sha1
                       : primitive.word_bits == 32 ? ShaKind::sha256
                                                   : ShaKind::sha512;
  Matcher matcher(compression, primitive, kind);
  ShaRounds sha = matcher.run();
  // Word ops may finish a hash, but what goes on with rounds of its own is another hash.
  const size_t matched = sha.rounds.size(), ending = matcher.ending_size();
  const bool goes_on =
      ending > 4 * size_t{primitive.state_words} && (matched < primitive.rounds || ending > 8 * matched);
  if (!sha.feeds_forward || matched == 0) {
    const Matcher::Miss miss = matcher.next_round();
    if (miss.is_close || (goes_on && matched != 0)) compression.near_miss = miss.cause;
    if (!compression.near_miss.empty() || matched == 0) return;
  }

  matcher.name_words(sha);
  const Schedule& schedule = compression.schedule;
  sha.takes_words_in_order =
      primitive.block_words % 4 == 0 && schedule.words.size() >= sha.rounds.size() &&
      std::ranges::equal(sha.rounds, std::span(schedule.words).first(sha.rounds.size()), {},
                         &ShaRounds::Round::word);
  sha.has_standard_schedule =
      sha.takes_words_in_order && primitive.block_words == 16 &&
      (schedule.words.size() == 16 || is_standard_rule(schedule.rule, kind, primitive.word_bits));
  compression.sha = std::move(sha);
}

}  // namespace hashjit::codegen
