// Poul-Henning Kamp's md5crypt, and the same with Apache's and AIX's marks.
#include <nettle/md5.h>

#include "hash/md5.h"
#include "schemes/catalog.h"
#include "schemes/libxcrypt.h"
#include "schemes/rounds.h"

namespace quern::schemes {
namespace {

constexpr u32 md5crypt_rounds = 1000;

// For the marks and salts that libxcrypt does not take.
Bytes md5crypt_by_nettle(const Bytes& password, const Bytes& mark, const Bytes& salt) {
  const auto md5 = [](const Bytes& text) {
    md5_ctx context{};
    Bytes digest(MD5_DIGEST_SIZE, '\0');
    md5_init(&context);
    md5_update(&context, text.size(), reinterpret_cast<const u8*>(text.data()));
    md5_digest(&context, digest.size(), reinterpret_cast<u8*>(digest.data()));
    return digest;
  };
  Bytes digest = md5(password + salt + password), text = password + mark + salt;
  for (size_t i = 0; i < password.size(); ++i) text += digest[i % digest.size()];
  for (size_t bits = password.size(); bits != 0; bits /= 2) text += bits % 2 != 0 ? '\0' : password[0];
  digest = md5(text);
  for (u32 i = 0; i < md5crypt_rounds; ++i) {
    text = i % 2 != 0 ? password : digest;
    digest = md5(
        text.append(i % 3 != 0 ? salt : "").append(i % 7 != 0 ? password : "").append(i % 2 != 0 ? digest : password));
  }
  return digest;
}

void start_md5crypt(const hash::Hash& md5, const Bytes& mark, const RoundsMemory& memory, const hash::Pair& pair) {
  const SymbolicBytes& password = pair.password;
  const Value zero = constant(password.graph(), 0);
  MessageBuffer other = memory.new_buffer();
  for (const SymbolicBytes& text : {password, pair.salt, password}) other.append(text);
  memory.keep_digest(zero, md5.digest(other.text()));

  MessageBuffer first = memory.new_buffer();
  for (const SymbolicBytes& text :
       {password, SymbolicBytes(zero.graph(), mark), pair.salt, repeated(memory.digest(0), password.length())})
    first.append(text);
  first.append_each(bits_of(password.length()), [&](Value bit) {
    const Value rest = password.length().bytes >> bit, bytes = less(zero, rest);
    const Value byte = password.word(0) & 0xff & mask_of(bytes & ~rest);
    return SymbolicBytes({bytes, zero + 1, 0, 1}, [=](Value index) { return byte & mask_of(equal(index, 0)); });
  });
  memory.begin_rounds(md5.digest(first.text()).text(), password, pair.salt);
}

Scheme md5crypt_with(std::string name, std::string_view mode, const Bytes& prefix, const Bytes& mark) {
  const hash::Hash& md5 = *hash::hash_named("md5");
  const auto start = [&md5, mark](const RoundsMemory& memory, const hash::Pair& pair) {
    start_md5crypt(md5, mark, memory, pair);
  };
  return {.name = std::move(name),
          .hash = &md5,
          .forms = {{prefix + "<salt>$<digest crypt64>", mode}},
          .usual_salt_bytes = 8,
          .key_bytes = 16,
          .digest_order = {12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11},
          .objection = [](const Salt& salt) { return salt.bytes.size() > 8 ? "its salt may have 8 characters" : ""; },
          .longest_password = longest_crypt_password,
          .takes_zero_bytes = false,
          .reference =
              [mark](std::string_view password, const Salt& salt) {
                return mark == "$1$" && libxcrypt_takes(salt.bytes)
                           ? by_libxcrypt(password, salt)
                           : md5crypt_by_nettle(Bytes(password), mark, salt.bytes);
              },
          .seconds = [](const Salt&) { return 1.2e-4; },
          .recorded = work_in_rounds(crypt_rounds<hash::Md5>(), start, [](const Costs&) { return md5crypt_rounds; })};
}

}  // namespace

void add_md5crypt(std::vector<Scheme>& all) {
  all.push_back(md5crypt_with("md5crypt", "500", "$1$", "$1$"));
  all.push_back(md5crypt_with("apr1", "1600", "$apr1$", "$apr1$"));
  all.push_back(md5crypt_with("aix-smd5", "6300", "{smd5}", ""));
}

}  // namespace quern::schemes
