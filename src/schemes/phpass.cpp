// The portable hashes of phpass, which WordPress and phpBB stored.
#include <cmath>

#include "schemes/catalog.h"
#include "schemes/libxcrypt.h"
#include "schemes/rounds.h"

namespace quern::schemes {

void add_phpass(std::vector<Scheme>& all) {
  const hash::Hash& md5 = *hash::hash_named("md5");
  const auto start = [&md5](const RoundsMemory& memory, const hash::Pair& pair) {
    MessageBuffer buffer = memory.new_buffer();
    buffer.append(pair.salt);
    buffer.append(pair.password);
    memory.begin_rounds(md5.digest(buffer.text()).text(), pair.password, pair.salt);
  };
  const auto reference = [&md5](std::string_view password, const Salt& salt) {
    Bytes digest = salt.bytes;
    for (u32 i = 0; i <= 1u << salt.costs[0]; ++i) digest = md5.reference(digest.append(password), 0);
    return digest;
  };
  const auto objection = [](const Salt& salt) {
    if (salt.costs[0] > 30) return "its cost may be 30";
    return salt.bytes.size() != 8 ? "its salt should have 8 characters" : "";
  };
  all.push_back({.name = "phpass",
                 .hash = &md5,
                 .forms = {{"$P$<cost crypt64 1><salt text 8><digest crypt64>", "400"},
                           {"$H$<cost crypt64 1><salt text 8><digest crypt64>"}},
                 .cost_names = {"cost"},
                 .usual = {11},
                 .cheapest = {7},
                 .usual_salt_bytes = 8,
                 .key_bytes = 16,
                 .objection = objection,
                 .longest_password = longest_crypt_password,
                 .reference = reference,
                 .seconds = [](const Salt& salt) { return std::ldexp(1.2e-7, int(salt.costs[0])); },
                 .recorded = work_in_rounds({md5, {{Rounds::Piece::digest}, {Rounds::Piece::password}}}, start,
                                            [](const Costs& costs) { return 1u << costs[0]; })});
}

}  // namespace quern::schemes
