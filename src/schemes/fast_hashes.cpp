// Fast hashes whose stored form says what they are: LDAP's, MySQL's and Windows's.
#include "schemes/catalog.h"

namespace quern::schemes {
namespace {

// `recorded` is what a device computes, of the password as it is or in UTF-16.
Scheme fast_scheme(std::string name, std::vector<Form> forms, const hash::Expression& whole,
                   const hash::Expression& recorded) {
  const auto start = [recorded](ir::Program& program, const hash::Pair& pair) {
    for (const ir::Value word : recorded.record({pair.password, pair.password, pair.salt, pair.salt}).halves())
      program.next_state.push_back(word.id());
  };
  return {.name = std::move(name),
          .hash = &whole.outer(),
          .forms = std::move(forms),
          .usual_salt_bytes = whole.needs_salt() ? size_t(8) : 0,
          .key_bytes = whole.digest_bytes(),
          .reference = [whole](std::string_view password,
                               const Salt& salt) { return whole.reference(password, {salt.bytes}); },
          .seconds = [](const Salt&) { return 1e-7; },
          .recorded = {{.start = start,
                        .state_words = [words = u32(whole.digest_bytes() / 4)](size_t) { return words; },
                        .reads_utf16 = whole.widens_candidate()}},
          .unsalted = whole};
}

void add_ldap(std::vector<Scheme>& all, std::string name, const std::string& label, std::string_view unsalted,
              std::string_view salted) {
  const hash::Expression whole(salted);
  Scheme& scheme = all.emplace_back(fast_scheme(
      std::move(name), {{"{S" + label + "}<both base64>"}, {"{" + label + "}<digest base64>"}}, whole, whole));
  scheme.unsalted = hash::Expression(unsalted);
  scheme.salted = whole;
}

}  // namespace

void add_fast_hashes(std::vector<Scheme>& all) {
  add_ldap(all, "smd5", "MD5", "md5", "md5(x + salt)");
  add_ldap(all, "ssha", "SHA", "101", "111");
  add_ldap(all, "ssha256", "SHA256", "sha256", "1411");
  add_ldap(all, "ssha384", "SHA384", "sha384", "sha384(x + salt)");
  add_ldap(all, "ssha512", "SHA512", "sha512", "1711");
  all.push_back(fast_scheme("mysql", {{"*<digest HEX>"}}, hash::Expression("300"), hash::Expression("300")));
  all.push_back(fast_scheme("nt", {{"$NT$<digest hex>"}, {"$3$$<digest hex>"}}, hash::Expression("ntlm"),
                            hash::Expression("md4")));
}

}  // namespace quern::schemes
