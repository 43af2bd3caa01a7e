// Argon2 (RFC 9106), and its version 16.
#include <argon2.h>
#include <sodium.h>

#include <cstring>

#include "base/error.h"
#include "schemes/argon2_lane.h"
#include "schemes/catalog.h"

namespace quern::schemes {
namespace {

enum Argon2Cost : u8 { kibibytes, passes, lanes, version, type };
constexpr size_t argon2_block_bytes = 1024;

Bytes blake2b(std::string_view text, size_t bytes) {
  Bytes digest(bytes, '\0');
  crypto_generichash_blake2b(reinterpret_cast<u8*>(digest.data()), bytes, reinterpret_cast<const u8*>(text.data()),
                             text.size(), nullptr, 0);
  return digest;
}

// The RFC's H'.
Bytes long_hash(const Bytes& text, size_t bytes) {
  Bytes all, last = blake2b(to_little_endian({u32(bytes)}) + text, std::min<size_t>(bytes, 64));
  while (bytes - all.size() > 64) {
    all.append(last, 0, 32);
    last = blake2b(last, std::min<size_t>(bytes - all.size(), 64));
  }
  return all + last;
}

Bytes start_argon2(std::string_view password, const Salt& salt, size_t, std::span<u32> input) {
  const Costs& costs = salt.costs;
  const Bytes seed = blake2b(to_little_endian({costs[lanes], salt.key_bytes, costs[kibibytes], costs[passes],
                                               costs[version], costs[type], u32(password.size())})
                                     .append(password) +
                                 to_little_endian({u32(salt.bytes.size())}) + salt.bytes + Bytes(8, '\0'),
                             64);
  for (u32 k = 0; k < 2 * costs[lanes]; ++k)
    std::memcpy(&input[k * argon2_block_bytes / 4],
                long_hash(seed + to_little_endian({k % 2, k / 2}), argon2_block_bytes).data(), argon2_block_bytes);
  return {};
}

Bytes finish_argon2(const Bytes&, const Salt& salt, size_t, std::span<const u32> result) {
  Words last(argon2_block_bytes / 4);
  for (size_t i = 0; i < result.size(); ++i) last[i % last.size()] ^= result[i];
  return long_hash(to_little_endian(last), salt.key_bytes);
}

std::vector<hash::Phase> argon2_phases(const Costs& costs) {
  const u32 segment = costs[kibibytes] / costs[lanes] / 4, length = 4 * segment;
  return {{{length, costs[passes], costs[lanes], costs[type], costs[version]},
           length * costs[passes],
           512,
           256,
           u64(length) * 256,
           costs[lanes],
           costs[lanes] > 1 ? segment : 0}};
}

Bytes by_libargon2(std::string_view password, const Salt& salt) {
  Bytes text(password), own = salt.bytes, key(salt.key_bytes, '\0');
  argon2_context context{};
  std::tie(context.out, context.outlen) = std::pair(reinterpret_cast<u8*>(key.data()), u32(key.size()));
  std::tie(context.pwd, context.pwdlen) = std::pair(reinterpret_cast<u8*>(text.data()), u32(text.size()));
  std::tie(context.salt, context.saltlen) = std::pair(reinterpret_cast<u8*>(own.data()), u32(own.size()));
  std::tie(context.m_cost, context.t_cost, context.lanes, context.threads, context.version) =
      std::tuple(salt.costs[kibibytes], salt.costs[passes], salt.costs[lanes], 1, salt.costs[version]);
  if (const int status = argon2_ctx(&context, argon2_type(salt.costs[type])); status != ARGON2_OK)
    throw Error("libargon2 failed: {}", argon2_error_message(status));
  return key;
}

std::string objection_to_argon2(const Salt& salt) {
  if (salt.costs[version] != 16 && salt.costs[version] != 19) return "its version should be 16 or 19";
  if (salt.costs[lanes] == 0 || salt.costs[lanes] > 16384) return "its lanes (p) should be from 1 to 16384";
  if (salt.costs[passes] == 0 || salt.costs[kibibytes] < 8 * salt.costs[lanes])
    return "it needs a pass (t), and 8 KiB (m) for each lane";
  return salt.bytes.size() < 8 || salt.key_bytes < 4 ? "it needs 8 bytes of salt, and a tag of 4" : "";
}

// The PHC form, by itself and as Django has it. Version 16 may not name itself, and Node.js sorts the costs.
std::vector<Form> argon2_forms() {
  std::vector<Form> forms;
  for (const std::string prefix : {"$", "argon2$"}) {
    for (const auto& [name, names, number] :
         {std::tuple("argon2id", "argon2id 34000", 2u), {"argon2i", "argon2i", 1u}, {"argon2d", "argon2d", 0u}}) {
      const std::string start = prefix + name, end = "$<salt b64>$<digest b64>";
      forms.push_back({fmt::format("{}$v=<version>$m=<m>,t=<t>,p=<p>{}", start, end), prefix == "$" ? names : "",
                       Costs{65536, 3, 1, 19, number}});
      forms.push_back({fmt::format("{}$v=<version>$m=<m>,p=<p>,t=<t>{}", start, end), "", forms.back().costs});
      forms.push_back({fmt::format("{}$m=<m>,t=<t>,p=<p>{}", start, end), "", Costs{65536, 3, 1, 16, number}});
    }
  }
  return forms;
}

}  // namespace

void add_argon2(std::vector<Scheme>& all) {
  const auto for_gpu = [](const gpu::GpuLimits&) {
    return ir::Native::Source{
#include "schemes/argon2.cl.inc"
        , 32, 1, 32};
  };
  all.push_back({.name = "argon2",
                 .hash = hash::hash_named("sha256"),
                 .forms = argon2_forms(),
                 .cost_names = {"m", "t", "p", "version"},
                 .usual = {65536, 3, 1, 19, 2},
                 .cheapest = {1100, 2, 2, 19, 2},
                 .usual_salt_bytes = 16,
                 .key_bytes = 32,
                 .has_any_key_bytes = true,
                 .objection = objection_to_argon2,
                 .reference = by_libargon2,
                 .seconds = [](const Salt& salt) { return 1e-6 * salt.costs[kibibytes] * salt.costs[passes]; },
                 .native = {{std::make_shared<ir::Native>(ir::Native{for_gpu, fill_argon2_lanes}), argon2_phases,
                             start_argon2, finish_argon2}}});
}

}  // namespace quern::schemes
