// The other libraries, each called in its fastest way. Any of them may be missing at build time.
#include "bench/rivals.hpp"

#include <dlfcn.h>

#ifdef WITH_OPENSSL
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/ripemd.h>
#include <openssl/sha.h>
#endif
#ifdef WITH_GCRYPT
#include <gcrypt.h>
#endif
#ifdef WITH_NETTLE
#include <nettle/nettle-meta.h>
#include <nettle/pbkdf2.h>
#include <nettle/version.h>
#endif
#ifdef WITH_BLAKE3
#include <llvm-c/blake3.h>
#endif
#ifdef WITH_SODIUM
#include <sodium.h>
#endif
#ifdef WITH_IPSEC_MB
#define NO_COMPAT_IMB_API_053
#include <intel-ipsec-mb.h>
#endif

namespace hashjit::bench {
namespace {

using Deriver = std::function<void(size_t password, unsigned iterations, uint8_t* out, unsigned size)>;

// Either function is empty where the library lacks it for the spec.
struct Peer {
  std::string name;
  Digester digest = {};
  Deriver derive = {};
};

// The names that libraries have for a hash, where they aren't ours.
struct PeerNames {
  std::string openssl, gcrypt, nettle;
};
[[maybe_unused]] PeerNames names_for(const std::string& spec) {
  if (spec == "sha512/256") return {"SHA512-256", "SHA512_256", "sha512_256"};
  if (spec == "sha3-256") return {spec, spec, "sha3_256"};
  if (spec == "blake2b") return {"BLAKE2b512", "BLAKE2B_512", spec};
  if (spec == "blake2s") return {"BLAKE2s256", "BLAKE2S_256", spec};
  if (spec == "shake256") return {spec, "", ""};
  if (spec.starts_with("shake")) return {};  // Their default lengths aren't ours.
  return {spec, spec, spec};
}

#ifdef WITH_OPENSSL

template <class Context, class Size>
Digester in_three_calls(int (*start)(Context*), int (*add)(Context*, const void*, Size),
                        int (*finish)(uint8_t*, Context*)) {
  return [=](const uint8_t* data, size_t size, uint8_t* out) {
    Context context;
    start(&context);
    add(&context, data, size);
    finish(out, &context);
  };
}

// The old calls spare the look-ups of EVP, which cost more than a short message does.
Peer openssl(const std::string& spec) {
  Peer peer = {"OpenSSL"};
  const EVP_MD* method = EVP_get_digestbyname(names_for(spec).openssl.c_str());
  if (spec == "shake256") {
    const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    peer.digest = [=](const uint8_t* data, size_t size, uint8_t* out) {
      EVP_DigestInit_ex(context.get(), method, nullptr);
      EVP_DigestUpdate(context.get(), data, size);
      EVP_DigestFinalXOF(context.get(), out, HASHJIT_MAX_DIGEST_SIZE);
    };
    return peer;
  }
  // OpenSSL 3 knows MD4's name even where none of its providers has the hash.
  std::array<uint8_t, EVP_MAX_MD_SIZE> probe;
  if (method == nullptr || (spec == "md4" && EVP_Digest("", 0, probe.data(), nullptr, method, nullptr) != 1))
    return peer;
  peer.digest = [method](const uint8_t* data, size_t size, uint8_t* out) {
    EVP_Digest(data, size, out, nullptr, method, nullptr);
  };
  if (spec == "sha256") peer.digest = in_three_calls(SHA256_Init, SHA256_Update, SHA256_Final);
  if (spec == "sha224") peer.digest = in_three_calls(SHA224_Init, SHA224_Update, SHA224_Final);
  if (spec == "sha384") peer.digest = in_three_calls(SHA384_Init, SHA384_Update, SHA384_Final);
  if (spec == "sha512") peer.digest = in_three_calls(SHA512_Init, SHA512_Update, SHA512_Final);
  if (spec == "sha1") peer.digest = in_three_calls(SHA1_Init, SHA1_Update, SHA1_Final);
  if (spec == "md5") peer.digest = in_three_calls(MD5_Init, MD5_Update, MD5_Final);
  if (spec == "ripemd160") peer.digest = in_three_calls(RIPEMD160_Init, RIPEMD160_Update, RIPEMD160_Final);
  peer.derive = [method](size_t i, unsigned iterations, uint8_t* out, unsigned size) {
    PKCS5_PBKDF2_HMAC(reinterpret_cast<const char*>(password(i)), password_size, salt(i), salt_size,
                      static_cast<int>(iterations), method, static_cast<int>(size), out);
  };
  return peer;
}

// OpenSSL reads the features to hide as it is loaded, so this loads a second copy.
Peer openssl_without_sha(const std::string& spec) {
  static void* const copy = []() -> void* {
    Dl_info library;
    if (dladdr(reinterpret_cast<void*>(SHA256_Init), &library) == 0) return nullptr;
    setenv("OPENSSL_ia32cap", "~0:~0x20000000", 1);
    setenv("OPENSSL_armcap", "1", 1);
    return dlmopen(LM_ID_NEWLM, library.dli_fname, RTLD_NOW);
  }();
  const auto find = []<class Hasher>(Hasher* /*type*/, const char* name) {
    return reinterpret_cast<Hasher*>(dlsym(copy, name));
  };
  if (spec != "sha256" || copy == nullptr) return {};
  return {"OpenSSL", in_three_calls(find(SHA256_Init, "SHA256_Init"), find(SHA256_Update, "SHA256_Update"),
                                    find(SHA256_Final, "SHA256_Final"))};
}

#endif
#ifdef WITH_GCRYPT

Peer gcrypt(const std::string& spec) {
  gcry_check_version(nullptr);
  const int algorithm = gcry_md_map_name(names_for(spec).gcrypt.c_str());
  if (algorithm == 0) return {};
  return {"libgcrypt",
          [=](const uint8_t* data, size_t size, uint8_t* out) {
            gcry_md_hash_buffer(algorithm, out, data, size);
          },
          [=](size_t i, unsigned iterations, uint8_t* out, unsigned size) {
            gcry_kdf_derive(password(i), password_size, GCRY_KDF_PBKDF2, algorithm, salt(i), salt_size,
                            iterations, size, out);
          }};
}

#endif
#ifdef WITH_NETTLE

Peer nettle(const std::string& spec) {
  const nettle_hash* hash = nettle_lookup_hash(names_for(spec).nettle.c_str());
  if (hash == nullptr) return {};
  const auto context = std::make_shared<std::vector<uint64_t>>(hash->context_size / 8 + 1);
  hash->init(context->data());
  Peer peer = {"Nettle", [=](const uint8_t* data, size_t size, uint8_t* out) {
                 hash->update(context->data(), size, data);
                 hash->digest(context->data(), hash->digest_size, out);  // which starts the next message
               }};
  const auto derive = spec == "sha256"   ? pbkdf2_hmac_sha256
                      : spec == "sha512" ? pbkdf2_hmac_sha512
                      : spec == "sha1"   ? pbkdf2_hmac_sha1
                                         : nullptr;
  if (derive == nullptr) return peer;
  peer.derive = [=](size_t i, unsigned iterations, uint8_t* out, unsigned size) {
    derive(password_size, password(i), iterations, salt_size, salt(i), size, out);
  };
  return peer;
}

#endif
#ifdef WITH_BLAKE3

// Debian 12 has no libblake3, but LLVM carries its C and its assembly.
Peer official_blake3(const std::string& spec) {
  if (spec != "blake3") return {};
  return {"BLAKE3", [](const uint8_t* data, size_t size, uint8_t* out) {
            llvm_blake3_hasher hasher;
            llvm_blake3_hasher_init(&hasher);
            llvm_blake3_hasher_update(&hasher, data, size);
            llvm_blake3_hasher_finalize(&hasher, out, LLVM_BLAKE3_OUT_LEN);
          }};
}

#endif
#ifdef WITH_IPSEC_MB

Job ipsec_batch(const std::shared_ptr<IMB_MGR>& owner, IMB_HASH_ALG algorithm, size_t digest_size,
                const Sizes& sizes) {
  return [=](uint8_t* out) {
    IMB_MGR* manager = owner.get();
    const uint8_t* data = input();
    for (const size_t size : sizes) {
      IMB_JOB& job = *IMB_GET_NEXT_JOB(manager);
      job.hash_alg = algorithm;
      job.chain_order = IMB_ORDER_HASH_CIPHER;
      job.cipher_mode = IMB_CIPHER_NULL;
      job.cipher_direction = IMB_DIR_ENCRYPT;
      job.src = std::exchange(data, data + size);
      job.hash_start_src_offset_in_bytes = 0;
      job.msg_len_to_hash_in_bytes = size;
      job.auth_tag_output = std::exchange(out, out + digest_size);
      job.auth_tag_output_len_in_bytes = digest_size;
      if (IMB_SUBMIT_JOB_NOCHECK(manager) == nullptr) continue;
      while (IMB_GET_COMPLETED_JOB(manager) != nullptr) continue;
    }
    while (IMB_FLUSH_JOB(manager) != nullptr) continue;
  };
}

// ipsec-mb's SHA-NI code is in the SSE manager, which its own choice passes over, so both take part.
void add_ipsec_mb(Row& row, const std::string& spec, const Sizes& sizes, Sha sha) {
  const IMB_HASH_ALG algorithm = spec == "sha256"   ? IMB_AUTH_SHA_256
                                 : spec == "sha512" ? IMB_AUTH_SHA_512
                                 : spec == "sha1"   ? IMB_AUTH_SHA_1
                                                    : IMB_AUTH_NULL;
  if (algorithm == IMB_AUTH_NULL) return;
  for (const bool sse : {false, true}) {
    const std::shared_ptr<IMB_MGR> manager(alloc_mb_mgr(sha == Sha::hidden ? IMB_FLAG_SHANI_OFF : 0),
                                           free_mb_mgr);
    sse ? init_mb_mgr_sse(manager.get()) : init_mb_mgr_auto(manager.get(), nullptr);
    if (imb_get_errno(manager.get()) != 0) continue;
    row.entries.push_back({sse ? "ipsec-mb, SSE" : "ipsec-mb", Role::rival,
                           ipsec_batch(manager, algorithm, row.output_size / sizes.size(), sizes)});
  }
}

#endif

std::vector<Peer> peers_for([[maybe_unused]] const std::string& spec, Sha sha) {
  std::vector<Peer> peers;
#ifdef WITH_OPENSSL
  peers.push_back(sha == Sha::hidden ? openssl_without_sha(spec) : openssl(spec));
#endif
  if (sha == Sha::hidden) return peers;
#ifdef WITH_GCRYPT
  peers.push_back(gcrypt(spec));
#endif
#ifdef WITH_NETTLE
  peers.push_back(nettle(spec));
#endif
#ifdef WITH_BLAKE3
  peers.push_back(official_blake3(spec));
#endif
#ifdef WITH_SODIUM
  // The key is the first 16 bytes of the input.
  const auto siphash = [](const uint8_t* data, size_t size, uint8_t* out) {
    crypto_shorthash(out, data, size, input());
  };
  if (spec == "siphash") peers.push_back({"libsodium", siphash});
#endif
  return peers;
}

}  // namespace

std::vector<std::string> peer_versions() {
  std::vector<std::string> versions;
#ifdef WITH_OPENSSL
  versions.push_back(std::string("OpenSSL ") + OpenSSL_version(OPENSSL_VERSION_STRING));
#endif
#ifdef WITH_GCRYPT
  versions.push_back(std::string("libgcrypt ") + gcry_check_version(nullptr));
#endif
#ifdef WITH_NETTLE
  versions.push_back("Nettle " + std::to_string(nettle_version_major()) + "." +
                     std::to_string(nettle_version_minor()));
#endif
#ifdef WITH_BLAKE3
  versions.push_back(std::string("BLAKE3 ") + llvm_blake3_version());
#endif
#ifdef WITH_SODIUM
  versions.push_back(std::string("libsodium ") + sodium_version_string());
#endif
#ifdef WITH_IPSEC_MB
  versions.push_back(std::string("ipsec-mb ") + imb_get_version_str());
#endif
  return versions;
}

void add_peer_digests(Row& row, const std::string& spec, const Sizes& sizes, Sha sha) {
  for (const Peer& peer : peers_for(spec, sha)) {
    if (!peer.digest) continue;
    row.entries.push_back(
        {peer.name, Role::rival, one_by_one(peer.digest, row.output_size / sizes.size(), sizes)});
  }
}

void add_peer_headed_digests([[maybe_unused]] Row& row, [[maybe_unused]] const std::string& spec,
                             [[maybe_unused]] const std::vector<std::string>& headers,
                             [[maybe_unused]] const Sizes& sizes) {
#ifdef WITH_OPENSSL
  const auto add_entry = [&]<class Context>(int (*start)(Context*), auto add, auto finish) {
    const auto job = [=, bodies = starts_of(sizes), each = row.output_size / sizes.size()](uint8_t* out) {
      for (size_t i = 0; i < sizes.size(); ++i) {
        Context context;
        start(&context);
        add(&context, headers[i].data(), headers[i].size());
        add(&context, bodies[i], sizes[i]);
        finish(out + i * each, &context);
      }
    };
    row.entries.push_back({"OpenSSL", Role::rival, job});
  };
  if (spec == "sha1") add_entry(SHA1_Init, SHA1_Update, SHA1_Final);
  if (spec == "sha256") add_entry(SHA256_Init, SHA256_Update, SHA256_Final);
#endif
}

void add_plain_digests([[maybe_unused]] Row& row, [[maybe_unused]] const std::string& spec,
                       [[maybe_unused]] const Sizes& sizes) {
#ifdef WITH_GCRYPT
  // libgcrypt settles its features as it starts, so this loads a second copy.
  static const auto hash_buffer = []() -> decltype(&gcry_md_hash_buffer) {
    Dl_info library;
    if (dladdr(reinterpret_cast<void*>(gcry_control), &library) == 0) return nullptr;
    void* const copy = dlmopen(LM_ID_NEWLM, library.dli_fname, RTLD_NOW);
    if (copy == nullptr) return nullptr;
    reinterpret_cast<decltype(&gcry_control)>(dlsym(copy, "gcry_control"))(GCRYCTL_DISABLE_HWF, "all",
                                                                           nullptr);
    reinterpret_cast<decltype(&gcry_check_version)>(dlsym(copy, "gcry_check_version"))(nullptr);
    return reinterpret_cast<decltype(&gcry_md_hash_buffer)>(dlsym(copy, "gcry_md_hash_buffer"));
  }();
  const int algorithm = gcry_md_map_name(names_for(spec).gcrypt.c_str());
  if (hash_buffer == nullptr || algorithm == 0) return;
  const auto digest = [=](const uint8_t* data, size_t size, uint8_t* out) {
    hash_buffer(algorithm, out, data, size);
  };
  row.entries.push_back(
      {"libgcrypt, plain C", Role::rival, one_by_one(digest, row.output_size / sizes.size(), sizes)});
#endif
}

void add_peer_batches(Row& row, const std::string& spec, const Sizes& sizes, Sha sha) {
  const size_t first = row.entries.size();
  add_peer_digests(row, spec, sizes, sha);
  for (size_t i = first; i < row.entries.size(); ++i) row.entries[i].name += ", one at a time";
#ifdef WITH_IPSEC_MB
  add_ipsec_mb(row, spec, sizes, sha);
#endif
}

void add_peer_pbkdf2(Row& row, const std::string& spec, size_t passwords, uint64_t iterations) {
  const auto size = static_cast<unsigned>(row.output_size / passwords);
  for (const Peer& peer : peers_for(spec, Sha::allowed)) {
    if (!peer.derive) continue;
    const auto job = [=](uint8_t* out) {
      for (size_t i = 0; i < passwords; ++i)
        peer.derive(i, static_cast<unsigned>(iterations), out + i * size, size);
    };
    row.entries.push_back({peer.name, Role::rival, job});
  }
}

}  // namespace hashjit::bench
