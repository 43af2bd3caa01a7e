#include "base/text.h"
#include "cli/search_options.h"

namespace quern::cli {
namespace {

class HashCommand final : public Command {
  Options options() override {
    return hash_.options() +
           Options{{"", "--identify", "FILE", "say which built-in hashes fit these pairs of a hash and a name",
                    store(pairs_)},
                   {"", "--salt", "TEXT", "the salt, or the start of a stored hash with its costs", store(salt_)}} +
           spelling_options(spelling_) + output_options();
  }

  int print_fits() {
    if (hash_.get() || !operands().empty()) throw Error("--identify takes one file, and no hash or text");
    const Identification found = identify_hash(*pairs_, spelling_.decimal, warn);
    for (const Identification::Fit& fit : found.fits)
      print(json_
                ? event("fit").text("hash", fit.hash).integer("fitting", fit.pairs).integer("pairs", found.pairs).str()
            : fit.pairs == found.pairs ? fit.hash
                                       : fmt::format("{}\t{} of {}", fit.hash, fit.pairs, found.pairs));
    if (found.fits.empty())
      tell(fmt::format("no built-in hash fits these {} pairs; write yours for --hash-source", found.pairs));
    return finished(found.fits.empty() ? exit_no : exit_ok);
  }

  int run() override {
    if (pairs_) return print_fits();
    if (operands().empty()) throw Error("hash needs more: quern hash -m HASH TEXT...");
    const Hash hash = hash_.require("hash -m sha1 TEXT");
    const std::optional<Bytes> salt = spelling_.hex_salt ? from_hex(salt_.value_or("")) : salt_.value_or("");
    if (!salt) throw Error("with --hex-salt, the salt should be pairs of hex digits");
    for (const std::string& text : operands()) {
      if (hash.needs_salt() && !hash.is_stored() && !salt_)
        throw Error("{} needs a salt; give it with --salt", hash.name());
      const std::string hex = salt_ ? hash.digest(text, *salt) : hash.digest(text);
      const std::string digest = spelling_.decimal && !hash.is_stored() ? Big(hex, 16).get_str() : hex;
      print(json_ ? text_event("digest", text, text).text("digest", digest).str() : digest);
    }
    return finished();
  }

  HashChoice hash_;
  TargetList spelling_;
  std::optional<std::string> pairs_, salt_;
};

}  // namespace

const CommandEntry hash_entry{"hash",
                              "(-m HASH TEXT... | --identify FILE)",
                              "Print the digest of each text, or say which hash a list uses.",
                              "quern hash -m md5 fig",
                              0,
                              any_number,
                              make<HashCommand>};

}  // namespace quern::cli
