// All schemes, by their names and by the looks of their hashes.
#pragma once

#include "schemes/form.h"

namespace quern::schemes {

std::span<const Scheme> all_schemes();

// Whatever -m takes: "auto", a scheme, or anything that an Expression does.
hash::Expression expression_named(std::string_view name);

struct Recognised {
  Stored stored{};          // its scheme is null if the text does not even start like one
  std::string_view text{};  // without any label before it, such as {CRYPT}
  std::string problem{};    // it never quotes the text, which may be a password
};

// With `named`, a text that several schemes could have written is taken for that one's.
Recognised recognise(std::string_view text, const Scheme* named = nullptr);

// One guess may take this long on one core. A search of more would only seem to hang.
constexpr double max_seconds_a_guess = 100;

// What a password's hash would be stored as. `salt` is a setting, such as $2b$12$ and 22 digits, or a salt alone.
// Without one, it is random.
std::string make_stored(const hash::Expression& named, std::string_view password, std::optional<std::string_view> salt);

// What one guess needs, on the host as on a device.
u64 scratch_bytes(const Salt& salt);

// One function a file.
void add_argon2(std::vector<Scheme>& all);
void add_bcrypt(std::vector<Scheme>& all);
void add_fast_hashes(std::vector<Scheme>& all);
void add_md5crypt(std::vector<Scheme>& all);
void add_pbkdf2(std::vector<Scheme>& all);
void add_phpass(std::vector<Scheme>& all);
void add_scrypt(std::vector<Scheme>& all);
void add_sha_crypt(std::vector<Scheme>& all);
void add_yescrypt(std::vector<Scheme>& all);

}  // namespace quern::schemes
