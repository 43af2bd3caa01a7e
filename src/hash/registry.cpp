// The built-in hashes that have a header of their own.
#include "base/text.h"
#include "hash/constructions.h"
#include "hash/crc.h"
#include "hash/crc32.h"
#include "hash/fnv.h"
#include "hash/java.h"
#include "hash/keccak.h"
#include "hash/md4.h"
#include "hash/md5.h"
#include "hash/murmur3.h"
#include "hash/references.h"
#include "hash/sha1.h"
#include "hash/sha256.h"
#include "hash/sha512.h"
#include "hash/source_hash.h"

namespace quern::hash {
namespace {

std::string without_hyphens(std::string_view name) {
  std::string plain = ascii_lower(name);
  std::erase_if(plain, [](char c) { return c == '-' || c == '_' || c == '/'; });
  return plain;
}

template <size_t Bits>
Hash old_keccak() {
  return sponge<OldKeccak<Bits>>([](std::string_view message, u32) { return keccak_by_nettle(message, Bits / 8); });
}

}  // namespace

// Never destroyed, since a compiler may still be running as the process ends.
std::span<const Hash> all_hashes() {
  static const auto& all = *new std::vector<Hash>{
      merkle_damgard<Md4>(),
      merkle_damgard<Md5>(),
      of_utf16("ntlm", merkle_damgard<Md4>()),
      merkle_damgard<Sha1>(),
      merkle_damgard<Sha224>(),
      merkle_damgard<Sha256>(),
      merkle_damgard<Sha384>(),
      merkle_damgard<Sha512>(),
      sponge<Sha3<224>>(),
      sponge<Sha3<256>>(),
      sponge<Sha3<384>>(),
      sponge<Sha3<512>>(),
      old_keccak<224>(),
      old_keccak<256>(),
      old_keccak<384>(),
      old_keccak<512>(),
      stepwise<Crc32>(crc32_by_zlib),
      stepwise<Fnv1>(),
      stepwise<Fnv1a>(),
      stepwise<Java>(),
      stepwise<Murmur3>(),
  };
  return all;
}

std::vector<const Hash*> built_in_hashes() {
  std::vector<const Hash*> all;
  for (const auto list : {all_hashes, name_hashes, named_crcs})
    for (const Hash& hash : list()) all.push_back(&hash);
  return all;
}

const Hash* hash_named(std::string_view name) {
  const std::string wanted = without_hyphens(name);
  for (const Hash* hash : built_in_hashes())
    if (without_hyphens(hash->name) == wanted) return hash;
  return nullptr;
}

}  // namespace quern::hash
