// Random programs give Python's answers on every backend, through every driver. write_cases.py has the
// format.
#include <map>
#include <sstream>

#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/random_program.hpp"
#include "tests/support/targets.hpp"

namespace hashjit::test {
namespace {

// More jobs than any kernel has lanes, so that wide, narrow and spare lanes all get some.
constexpr size_t many_jobs = 75;

// One line of answers, without its kind.
struct Answer {
  std::vector<std::string> fields;

  [[nodiscard]] Bytes bytes(size_t at) const {
    return fields.at(at) == "-" ? Bytes() : test::from_hex(fields[at]);
  }
  [[nodiscard]] uint64_t number(size_t at) const { return std::stoull(fields.at(at)); }
  [[nodiscard]] const std::string& result() const { return fields.back(); }
};
using Answers = std::vector<Answer>;

std::map<std::string, Answers> read_answers(unsigned index) {
  std::map<std::string, Answers> by_kind;
  std::istringstream lines(program_answers(index));
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> words = detail::split(line, ' ');
    by_kind[words[0]].push_back({{words.begin() + 1, words.end()}});
  }
  return by_kind;
}

template <class Items>
Items repeated(const Items& items, size_t times) {
  Items all;
  while (times-- != 0) all.insert(all.end(), items.begin(), items.end());
  return all;
}

void check_digest(const Hash& hash, const Answer& answer) {
  const Bytes message = answer.bytes(0);
  INFO("a message of ", message.size(), " bytes");
  const Guarded guarded(message, Guarded::Edge::back), out(Bytes(hash.digest_size()), Guarded::Edge::back);
  REQUIRE(hashjit_digest(hash.handle(), guarded.data(), message.size(), out.data()) == HASHJIT_OK);
  CHECK(test::to_hex(out.bytes()) == answer.result());

  const size_t cut = 2 * message.size() / 3;
  const Bytes saved = hash.stream().update(View(message).first(cut)).export_state();
  CHECK(hash.import_state(saved).update(View(message).subspan(cut)).digest().hex() == answer.result());

  Bytes digests(many_jobs * hash.digest_size());
  hash.digest_fixed(repeated(message, many_jobs), message.size(), digests);
  CHECK(test::to_hex(digests) == repeated(answer.result(), many_jobs));
}

void check_batches(const Hash& hash, const Answers& answers) {
  Random random(1);
  std::vector<Bytes> messages;
  std::string expected;
  while (messages.size() < 3 * many_jobs) {
    const Answer& answer = answers[random.next() % answers.size()];
    messages.push_back(answer.bytes(0));
    expected += answer.result();
  }
  const std::vector<View> views(messages.begin(), messages.end());
  Bytes digests(views.size() * hash.digest_size());
  hash.digest_many(views, digests);
  CHECK(test::to_hex(digests) == expected);

  std::vector<Stream> streams(views.size(), hash.stream());
  std::vector<Stream*> pointers;
  std::vector<View> rests;
  for (size_t i = 0; i < views.size(); ++i) {
    const size_t cut = random.between(0, views[i].size() / 2);
    pointers.push_back(&streams[i].update(views[i].first(cut)));
    rests.emplace_back(views[i].subspan(cut));
  }
  Stream::update_many(pointers, rests);
  std::string streamed;
  for (const Stream& stream : streams) streamed += stream.digest().hex();
  CHECK(streamed == expected);
}

void check_compress(const Hash& hash, const Answer& answer) {
  Bytes state = answer.bytes(0);
  hash.compress(state, answer.bytes(1));
  CHECK(test::to_hex(state) == answer.result());
}

void check_chains(const Hash& hash, const Answers& answers) {
  Bytes values;
  std::vector<uint64_t> iterations;
  std::string expected;
  for (const Answer& answer : repeated(answers, many_jobs / answers.size())) {
    append(values, answer.bytes(0));
    iterations.push_back(answer.number(1));
    expected += answer.result();
  }
  hash.chain(values, iterations);
  CHECK(test::to_hex(values) == expected);
  CHECK(hash.chain(answers.back().bytes(0), answers.back().number(1)).hex() == answers.back().result());
}

void check_hmac(const Hash& hash, const Answer& answer) {
  CHECK(hash.hmac(answer.bytes(0), answer.bytes(1)).hex() == answer.result());
  CHECK(hash.hmac_stream(answer.bytes(0)).update(answer.bytes(1)).digest().hex() == answer.result());
}

void check_pbkdf2(const Hash& hash, const Answer& answer) {
  const Bytes password = answer.bytes(0), salt = answer.bytes(1);
  for (const size_t jobs : {size_t{1}, many_jobs}) {
    Bytes keys(jobs * answer.bytes(3).size());
    hash.pbkdf2_many(std::vector<View>(jobs, password), std::vector<View>(jobs, salt), answer.number(2),
                     keys);
    CHECK(test::to_hex(keys) == repeated(answer.result(), jobs));
  }
}

void check_layout(const Hash& hash, const Answer& answer) {
  INFO(answer.fields[0]);
  const Layout layout = hash.layout(answer.fields[0]);
  const Bytes prefix = answer.bytes(1), start = answer.bytes(4);
  const Bytes midstate = prefix.empty() ? Bytes() : hash.stream().update(prefix).midstate();
  for (const size_t count : {size_t{1}, many_jobs}) {
    const Bytes inputs = repeated(answer.bytes(2), count);
    const std::vector<uint64_t> counters(count, answer.number(3)), iterations(count, answer.number(5));
    Bytes out = repeated(start.empty() ? Bytes(hash.digest_size()) : start, count);
    const Jobs jobs = {midstate, inputs, counters};
    start.empty() ? layout.digest(jobs, out) : layout.chain(jobs, out, iterations);
    CHECK(test::to_hex(out) == repeated(answer.result(), count));
  }
}

// Gives false where the backend is one of SHA instructions, and they don't compute the program's rounds. Any
// other named backend throws rather than fall back, and `auto` ends a strict test.
bool check_program(unsigned index, const std::string& backend) {
  const std::string text = program_text(index);
  INFO("program ", index, " on ", backend, ":\n", text);
  const bool may_refuse = backend.find("sha") != std::string::npos;
  if (may_refuse && failure([&] { compile(text, {.backend = backend}); }).starts_with("3: ")) return false;

  const Hash hash = subject(text, "blocks", {.backend = backend}).hash;
  const std::map<std::string, Answers> answers = read_answers(index);
  for (const Answer& answer : answers.at("digest")) check_digest(hash, answer);
  check_batches(hash, answers.at("digest"));
  for (const Answer& answer : answers.at("compress")) check_compress(hash, answer);
  check_chains(hash, answers.at("chain"));
  for (const Answer& answer : answers.at("hmac")) check_hmac(hash, answer);
  for (const Answer& answer : answers.at("pbkdf2")) check_pbkdf2(hash, answer);
  for (const Answer& answer : answers.at("layout")) check_layout(hash, answer);
  return true;
}

// `auto`, `portable`, and each of our own that runs here.
std::vector<std::string> own_backends() {
  std::vector<std::string> names = backends();
  std::erase_if(names,
                [](const std::string& name) { return name == "auto" || name == "llvm" || name == "opencl"; });
  names.emplace_back("auto");
  return names;
}

}  // namespace

TEST_CASE("each random program gives Python's answers on one backend") {
  const std::vector<std::string> names = own_backends();
  Random random(1);
  for (unsigned index = 0; index < std::min(scaled(program_count()), program_count()); ++index) {
    while (!check_program(index, names[random.next() % names.size()])) {
    }
  }
}

TEST_CASE("every random program gives Python's answers on every backend" * doctest::test_suite("slow") *
          doctest::skip()) {
  for (const std::string& backend : own_backends()) {
    unsigned served = 0;
    for (unsigned index = 0; index < program_count(); ++index)
      served += check_program(index, backend) ? 1 : 0;
    INFO(backend);
    CHECK(served >= program_count() / 8);  // Three designs in eight have the rounds of a SHA.
  }
}

}  // namespace hashjit::test
