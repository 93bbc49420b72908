// HMAC and PBKDF2 against their definitions, and the standard hashes against OpenSSL.
#include <optional>

#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

#ifdef WITH_OPENSSL
#include <openssl/evp.h>
#include <openssl/hmac.h>
#endif

namespace hashjit::test {
namespace {

Bytes expected_pbkdf2(const Subject& s, View password, View salt, uint64_t iterations, size_t size) {
  Bytes key;
  for (unsigned block = 1; key.size() < size; ++block) {
    Bytes u = joined({salt, Bytes{0, 0, static_cast<uint8_t>(block >> 8), static_cast<uint8_t>(block)}});
    Bytes sum(s.hash.digest_size());
    for (uint64_t i = 0; i < iterations; ++i) {
      u = s.expected_hmac(password, u);
      for (size_t at = 0; at < sum.size(); ++at) sum[at] ^= u[at];
    }
    append(key, sum);
  }
  key.resize(size);
  return key;
}

void check_pbkdf2(const Subject& s, size_t count, uint64_t iterations, size_t size) {
  INFO(count, " keys of ", size, " bytes in ", iterations, " iterations");
  Random random(count);
  std::vector<Bytes> passwords, salts;
  Bytes expected;
  for (size_t i = 0; i < count; ++i) {
    passwords.push_back(random.bytes(random.between(0, 140)));
    salts.push_back(random.bytes(random.between(0, 140)));
    append(expected, expected_pbkdf2(s, passwords[i], salts[i], iterations, size));
  }
  const Guarded out(expected.size());
  s.hash.pbkdf2_many(std::vector<View>(passwords.begin(), passwords.end()),
                     std::vector<View>(salts.begin(), salts.end()), iterations, out.bytes());
  CHECK(copy_of(out.bytes()) == expected);
}

// With `size`, all messages have that one, and lie back to back if their count is even.
void check_hmac_many(const Subject& s, size_t count, std::optional<size_t> size = {}, size_t longest = 400) {
  INFO(count, " messages of ", size.value_or(0), " bytes");
  Random random(count);
  const Bytes key = random.bytes(random.between(0, 200));
  const Guarded data(random.bytes(size ? *size * count : longest));
  std::vector<View> messages;
  Bytes expected;
  for (size_t i = 0; i < count; ++i) {
    messages.push_back(size ? item(data.bytes(), count % 2 == 0 ? i : count - 1 - i, *size)
                            : View(data.bytes().last(random.one_in(8) ? 0 : random.between(0, longest))));
    append(expected, s.expected_hmac(key, messages.back()));
  }
  const Guarded out(expected.size());
  s.hash.hmac_many(key, messages, out.bytes());
  CHECK(copy_of(out.bytes()) == expected);
}

}  // namespace

TEST_CASE("HMAC of many messages under one key") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) check_hmac_many(s, count);
  });
  // Some of these mark their last block, and the longer messages are trees to BLAKE3.
  for (const char* name : {"sha3-256,rounds=3", "blake2b,rounds=2", "blake2s", "blake3",
                           "blake3,digest_bits=512", "ascon-hash256,digest_bits=64"}) {
    INFO(name);
    check_hmac_many(subject(name, "blocks"), 300, {}, 1200);
  }
  check_hmac_many(subject("sha1,rounds=20", "blocks", {.threads = 2}), 9001);
}

TEST_CASE("HMAC of many messages of one size gets a kernel") {
  for (const char* name : {"sha256", "md5,digest_bits=61", "sha512,rounds=20", "blake2s,rounds=2", "blake3",
                           "sha3-256,rounds=2"}) {
    const Subject s = subject(name, "blocks");
    for (const size_t size : {3, 32, 70}) {
      INFO(name);
      const Bytes message(size);
      const std::vector<View> enough(65536, message);
      Bytes out(enough.size() * s.hash.digest_size());
      s.hash.hmac_many("key", enough, out);
      CHECK(copy_of(item(out, enough.size() - 1, s.hash.digest_size())) == s.expected_hmac("key", message));
      for (const size_t count : {600, 601}) check_hmac_many(s, count, size);
      // The plain kernel for that size is another.
      s.hash.digest_fixed(Bytes(enough.size() * size), size, out);
      CHECK(copy_of(item(out, 9, s.hash.digest_size())) == s.expected(message));
    }
  }
}

TEST_CASE("HMAC, at once and as a stream") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    Random random(1);
    const size_t block = s.hash.block_size();
    for (const size_t key_size : {size_t{0}, size_t{1}, block - 1, block, block + 1, 3 * block}) {
      const Guarded key(random.bytes(key_size));
      Stream stream = s.hash.hmac_stream(key.bytes());
      for (const size_t size : {size_t{0}, block - 9, block, 2 * block + 3}) {
        const Bytes message = random.bytes(size), expected = s.expected_hmac(key.bytes(), message);
        CHECK(copy_of(s.hash.hmac(key.bytes(), message)) == expected);
        stream.reset();
        stream.update(View(message).first(size / 3));
        CHECK(copy_of(Stream(stream).update(View(message).subspan(size / 3)).digest()) == expected);
      }
    }
  });
}

TEST_CASE("PBKDF2 spreads passwords and output blocks over lanes") {
  on_every_backend(varied_specs, "pbkdf2", [](const Subject& s) {
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) {
      check_pbkdf2(s, count, 1 + (count + 1) % 3, s.hash.digest_size() - count % 2);
    }
    check_pbkdf2(s, 1, 3, (2 * s.lanes + 1) * s.hash.digest_size() - 3);
    check_pbkdf2(s, 3, 2, 2 * s.hash.digest_size() + 1);
    check_pbkdf2(s, 2, 2, 0);
    check_pbkdf2(s, s.lanes * 3 / 2, 200, s.hash.digest_size());  // long enough to take turns
  });
  check_pbkdf2(subject("sha256,digest_bits=8", "pbkdf2"), 1, 2, 300);  // a block number of two bytes
  check_pbkdf2(subject("sha1", "pbkdf2", {.threads = 2}), 3, 1500, 40);
}

TEST_CASE("one iteration of PBKDF2, with passwords and salts on both sides of a block") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    Random random(1);
    const size_t block = s.hash.block_size(), size = 3 * s.hash.digest_size() - 1;
    for (const size_t password_size : {size_t{0}, block, block + 1}) {
      for (const size_t salt_size : {size_t{0}, block - 4, block - 1, block}) {
        const Guarded password(random.bytes(password_size)), salt(random.bytes(salt_size)), out(size);
        s.hash.pbkdf2(password.bytes(), salt.bytes(), 1, out.bytes());
        CHECK(copy_of(out.bytes()) == expected_pbkdf2(s, password.bytes(), salt.bytes(), 1, size));
      }
    }
  });
}

TEST_CASE("digests, HMAC and PBKDF2 agree with OpenSSL") {
#ifdef WITH_OPENSSL
  for (const char* name :
       {"sha1", "sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256", "md5", "ripemd160"}) {
    const EVP_MD* md = EVP_get_digestbyname(name);
    std::array<uint8_t, EVP_MAX_MD_SIZE> probe{};
    if (md == nullptr || EVP_Digest("", 0, probe.data(), nullptr, md, nullptr) != 1) {
      skip(std::string(name) + " against OpenSSL", "this OpenSSL lacks it");
      continue;
    }
    on_every_backend({name}, "blocks", [&](const Subject& s) {
      Random random(2);
      for (int i = 0; i < 8; ++i) {
        const Bytes key = random.bytes(random.between(1, 200)),
                    message = random.bytes(random.between(1, 3000));
        const int key_size = static_cast<int>(key.size());
        Bytes theirs(s.hash.digest_size());
        EVP_Digest(message.data(), message.size(), theirs.data(), nullptr, md, nullptr);
        CHECK(copy_of(s.hash(message)) == theirs);
        HMAC(md, key.data(), key_size, message.data(), message.size(), theirs.data(), nullptr);
        CHECK(copy_of(s.hash.hmac(key, message)) == theirs);

        Bytes ours(random.between(1, 200));
        theirs.resize(ours.size());
        PKCS5_PBKDF2_HMAC(reinterpret_cast<const char*>(key.data()), key_size, message.data(),
                          static_cast<int>(message.size()), 1 + 7 * i, md, static_cast<int>(theirs.size()),
                          theirs.data());
        s.hash.pbkdf2(key, message, 1 + 7 * i, ours);
        CHECK(ours == theirs);
      }
    });
  }
#else
  skip("the comparison with OpenSSL", "the tests were built without it");
#endif
}

}  // namespace hashjit::test
