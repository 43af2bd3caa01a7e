#include "base/text.h"
#include "cli/commands.h"
#include "targets/identify.h"

namespace quern::cli {

namespace {

int print_fits(const Path& path, const Options& options) {
  if (options.hash || options.hash_source || !options.operands.empty())
    throw Error("--identify takes one file, and no hash or text");
  const targets::Identified found = targets::identify(path, options.find.syntax.decimal, warn);
  for (const targets::Fit& fit : found.fits)
    print(options.json
              ? event("fit").text("hash", fit.hash).integer("fitting", fit.pairs).integer("pairs", found.pairs).str()
          : fit.pairs == found.pairs ? fit.hash
                                     : fmt::format("{}\t{} of {}", fit.hash, fit.pairs, found.pairs));
  if (found.fits.empty())
    tell(fmt::format("no built-in hash fits these {} pairs; write yours for --hash-source", found.pairs));
  return finished(options, found.fits.empty() ? exit_no : exit_ok);
}

}  // namespace

int run_hash(const Options& options) {
  if (options.pairs) return print_fits(*options.pairs, options);
  if (options.operands.empty()) throw Error("hash needs more: quern hash -m HASH TEXT...");
  const std::optional<hash::Expression> chosen = hash_of(options);
  if (!chosen) throw Error("choose a hash with -m, as in: quern hash -m sha1 TEXT");
  const hash::Expression& hash = *chosen;
  if (hash.salt_use() == hash::Expression::SaltUse::pbkdf2)
    throw Error("PBKDF2 is only for find, whose targets give its iterations");
  if ((hash.salt_use() == hash::Expression::SaltUse::text) != options.salt.has_value())
    throw Error("{} {}", hash.name(), options.salt ? "takes no salt" : "needs a salt; give it with --salt");
  const std::optional<Bytes> salt =
      options.find.syntax.hex_salt ? from_hex(options.salt.value_or("")) : options.salt.value_or("");
  if (!salt) throw Error("with --hex-salt, the salt should be pairs of hex digits");

  for (const std::string& text : options.operands) {
    const std::string hex = to_hex(hash.reference(text, {*salt}));
    const std::string digest = options.find.syntax.decimal ? Big(hex, 16).get_str() : hex;
    print(options.json ? text_event("digest", text, text).text("digest", digest).str() : digest);
  }
  return finished(options);
}

}  // namespace quern::cli
