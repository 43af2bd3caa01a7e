#include "cli/commands.h"
#include "search/target_line.h"
#include "support/text.h"

namespace quern::cli {

int run_hash(const Options& options) {
  if (!options.hash) throw Error("choose a hash with -m, as in: quern hash -m sha1 TEXT");
  const Expression hash(*options.hash);
  if (hash.salt_use() == Expression::SaltUse::pbkdf2)
    throw Error("PBKDF2 is only for find, whose targets give its iterations");
  if ((hash.salt_use() == Expression::SaltUse::text) != options.salt.has_value())
    throw Error("{} {}", hash.name(), options.salt ? "takes no salt" : "needs a salt; give it with --salt");
  const std::optional<Bytes> salt =
      options.find.syntax.hex_salt ? from_hex(options.salt.value_or("")) : options.salt.value_or("");
  if (!salt) throw Error("with --hex-salt, the salt should be pairs of hex digits");

  for (const std::string& text : options.operands) {
    const std::string hex = to_hex(hash.reference(text, {*salt}));
    const std::string digest = options.find.syntax.decimal ? Big(hex, 16).get_str() : hex;
    print(options.json ? event("digest").text("text", text).text("hex", to_hex(text)).text("digest", digest).str()
                       : digest);
  }
  return finished(options);
}

}  // namespace quern::cli
