#include "hash/hash.h"

#include "cli/commands.h"
#include "support/text.h"

namespace quern::cli {

int run_hash(const Options& options) {
  if (!options.hash) throw Error("choose a hash with -m, as in: quern hash -m sha1 TEXT");
  const Hash& hash = find_hash(*options.hash);
  for (const std::string& text : options.operands) {
    const std::string digest = to_hex(hash.digest(text));
    print(options.json ? event("digest").text("text", text).text("hex", to_hex(text)).text("digest", digest).str()
                       : digest);
  }
  return finished(options);
}

}  // namespace quern::cli
