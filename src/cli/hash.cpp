#include "base/lines.h"
#include "base/text.h"
#include "cli/keyboard.h"
#include "cli/search_options.h"

namespace quern::cli {
namespace {

class HashCommand final : public Command {
  Options options() override {
    return hash_.options() +
           Options{
               {"", "--identify", "FILE", "say which hashes fit these pairs of a hash and a name, or check yours",
                store(pairs_)},
               {"", "--file", "FILE", "hash all the bytes of this file; - is standard input", add_to(files_)},
               {"", "--lines", "FILE", "hash each line of this file; with no text, of standard input", add_to(lists_)},
               {"", "--list", "", "print the names of the built-in hashes", set(lists_hashes_)},
               {"", "--salt", "TEXT", "the salt, or the start of a stored hash with its costs", store(salt_)}} +
           spelling_options(spelling_) + output_options();
  }

  int print_fits() {
    if (!operands().empty()) throw Error("--identify takes one file, and no text");
    const std::optional<Hash> own = hash_.get();
    const Identification found =
        own ? check_hash(*own, *pairs_, spelling_.decimal, warn) : identify_hash(*pairs_, spelling_.decimal, warn);
    for (const Identification::Fit& fit : found.fits)
      print(json_
                ? event("fit").text("hash", fit.hash).integer("fitting", fit.pairs).integer("pairs", found.pairs).str()
            : fit.pairs == found.pairs ? fit.hash
                                       : fmt::format("{}\t{} of {}", fit.hash, fit.pairs, found.pairs));
    if (found.fits.empty())
      tell(fmt::format("no built-in hash fits these {} pairs; write yours for --hash-source", found.pairs));
    if (!found.first_miss.empty()) tell(found.first_miss);
    return finished(found.fits.empty() || !found.first_miss.empty() ? exit_no : exit_ok);
  }

  int run() override {
    if (pairs_) return print_fits();
    if (lists_hashes_) {
      for (const std::string& name : hash_names()) print(json_ ? event("hash").text("hash", name).str() : name);
      return finished();
    }
    if (operands().empty() && files_.empty() && lists_.empty()) {
      if (Keyboard::is_available()) throw Error("hash needs more: quern hash -m HASH TEXT...");
      lists_ = {"-"};
    }
    const Hash hash = hash_.require("hash -m sha1 TEXT");
    const std::optional<Bytes> salt = spelling_.hex_salt ? from_hex(salt_.value_or("")) : salt_.value_or("");
    if (!salt) throw Error("with --hex-salt, the salt should be pairs of hex digits");
    if (hash.needs_salt() && !hash.is_stored() && !salt_)
      throw Error("{} needs a salt; give it with --salt", hash.name());
    const auto digest_of = [&](std::string_view text) {
      const std::string hex = salt_ ? hash.digest(text, *salt) : hash.digest(text);
      return spelling_.decimal && !hash.is_stored() ? Big(hex, 16).get_str() : hex;
    };
    const auto print_digest = [&](const std::string& text) {
      print(json_ ? text_event("digest", text, text).text("digest", digest_of(text)).str() : digest_of(text));
    };
    std::ranges::for_each(operands(), print_digest);
    for (const Path& list : lists_)
      for_each_line_of(list, [&](std::string_view line, size_t) { print_digest(from_printable(line)); });
    for (const Path& file : files_) {
      const std::string digest = digest_of(read_file(file));
      print(json_ ? event("digest").text("file", file.string()).text("digest", digest).str() : digest);
    }
    return finished();
  }

  HashChoice hash_;
  TargetList spelling_;
  std::optional<std::string> pairs_, salt_;
  std::vector<Path> files_, lists_;
  bool lists_hashes_ = false;
};

}  // namespace

const CommandEntry hash_entry{"hash",
                              "(-m HASH [TEXT]... | --identify FILE | --list)",
                              "Print the digest of each text, or say which hash a list uses.",
                              "quern hash -m md5 fig",
                              0,
                              any_number,
                              make<HashCommand>};

}  // namespace quern::cli
