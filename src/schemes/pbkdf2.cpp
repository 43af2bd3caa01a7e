// PBKDF2 (RFC 8018 section 5.2). Devices compute its key's first block, and the host confirms the rest.
#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "hash/hmac.h"
#include "hash/references.h"
#include "schemes/catalog.h"

namespace quern::schemes {
namespace {

using ir::Value;

// The state is the running XOR, the last HMAC, and the password's block.
hash::RecordedWork pbkdf2_work(const hash::Hash& hash) {
  const size_t halves = hash.digest_bytes / 4, words = 2 * halves + hash.block_bytes / 4;
  const auto start = [&hash](ir::Program& program, const hash::Pair& pair) {
    const std::vector<Value> key = hmac_key_block(hash, pair.password);
    const std::vector<Value> first =
        hmac(hash, key, pair.salt + hash::SymbolicBytes(program.graph, {"\0\0\0\1", 4})).halves();
    for (const auto* part : {&first, &first, &key})
      for (const Value word : *part) program.next_state.push_back(word.id());
  };
  // The password's two blocks are compressed once, outside the loop.
  const auto loop = [&hash, halves, words](ir::Program& program, const hash::Pair&, Value, Value count) {
    std::vector<Value> changing, key;
    for (size_t k = 0; k < words; ++k) (k < 2 * halves ? changing : key).push_back(state(program.graph, k));
    const auto iterate = [&](Value, std::vector<Value> own) {
      const std::vector<Value> next = hmac(hash, key, hash.from_halves(std::span(own).last(halves)).text()).halves();
      for (size_t k = 0; k < halves; ++k) own[k] = own[k] ^ (own[halves + k] = next[k]);
      return own;
    };
    for (const Value word : repeat(count, changing, iterate)) program.next_state.push_back(word.id());
  };
  return {start, loop, [](const Costs& costs) { return costs[0] - 1; }, [words](size_t) { return u32(words); }};
}

// hashcat's, Django's, passlib's, OpenLDAP's, Werkzeug's, and John's.
std::vector<Form> pbkdf2_forms(const std::string& name) {
  std::map<std::string, std::array<std::string_view, 3>> modes = {{"md5", {"11900"}},
                                                                  {"sha1", {"12000", "", "20400"}},
                                                                  {"sha256", {"10900", "10000", "20300"}},
                                                                  {"sha512", {"12100", "", "20200"}}};
  const std::string suffix = name == "sha1" ? "" : "-" + name;
  return {{name + ":<iterations>:<salt base64>:<digest base64>", modes[name][0]},
          {"pbkdf2_" + name + "$<iterations>$<salt>$<digest base64>", modes[name][1]},
          {"$pbkdf2" + suffix + "$<iterations>$<salt ab64>$<digest ab64>", modes[name][2]},
          {"{PBKDF2" + suffix + "}<iterations>$<salt ab64>$<digest ab64>"},
          {"pbkdf2:" + name + ":<iterations>$<salt>$<digest hex>"},
          {"$pbkdf2-hmac-" + name + "$<iterations>$<salt hex>$<digest hex>"},
          {"$pbkdf2-hmac-" + name + "$<iterations>.<salt hex>.<digest hex>"}};
}

}  // namespace

void add_pbkdf2(std::vector<Scheme>& all) {
  for (const hash::Hash& hash : hash::all_hashes()) {
    if (!has_hmac(hash)) continue;
    all.push_back(
        {.name = "pbkdf2-" + hash.name,
         .hash = &hash,
         .forms = pbkdf2_forms(hash.name),
         .cost_names = {"iterations"},
         .usual = {600'000},
         .cheapest = {3},
         .usual_salt_bytes = 16,
         .key_bytes = hash.digest_bytes,
         .has_any_key_bytes = true,
         .objection =
             [](const Salt& salt) { return salt.costs[0] == 0 ? "its iterations should be from 1 to 4294967295" : ""; },
         .reference =
             [&hash](std::string_view password, const Salt& salt) {
               return reference_pbkdf2(hash, password, salt.bytes, salt.costs[0], salt.key_bytes);
             },
         .seconds =
             [&hash](const Salt& salt) {
               return 4e-7 * salt.costs[0] * double(divide_up<size_t>(salt.key_bytes, hash.digest_bytes));
             },
         .recorded = pbkdf2_work(hash)});
  }
}

}  // namespace quern::schemes
