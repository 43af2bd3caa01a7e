#include "rainbow/keyspace.h"

#include "base/big.h"
#include "base/error.h"
#include "base/executor.h"
#include "base/text.h"

namespace quern::rainbow {
namespace {

Bytes latin1_as_utf8(const Bytes& text) {
  Bytes utf8;
  for (const char c : text) {
    if (u8(c) >= 0x80) utf8 += char(0xc0 | u8(c) >> 6);
    utf8 += u8(c) >= 0x80 ? char(u8(c) & 0xbf) : c;
  }
  return utf8;
}

}  // namespace

Keyspace::Keyspace(hash::Expression hash, TableCharset charset, u64 shortest, u64 longest)
    : hash_(std::move(hash)), charset_(std::move(charset)), shortest_(u32(shortest)), firsts_{0} {
  if (hash_.needs_salt())
    throw Error(
        "a table cannot serve {}, whose salt differs by target; write one salt into it, as in md5(x + \"salt\")",
        hash_.name());
  if (hash_.digest_bytes() < 8)
    throw Error("{} has {} bits, and a table needs 64 or more; `quern find` is quick on such a hash", hash_.name(),
                8 * hash_.digest_bytes());
  if (hash_.widens_candidate() && hash_.name() != "ntlm" && !is_ascii(charset_.characters))
    throw Error("{} converts its text to UTF-16, so its charset must be ASCII", hash_.name());
  if (shortest == 0 || shortest > longest)
    throw Error("there are no texts of lengths {} to {}; the shortest comes first, and is 1 or more", shortest,
                longest);

  Big of_length = 1, total = 0;
  for (u64 length = 1; length <= longest; ++length) {
    of_length *= charset_.characters.size();
    if (length >= shortest) total += of_length;
    if (!total.fits_ulong_p() || length > longest_allowed)
      throw Error(
          "{} at lengths {} to {} has 2^64 texts or more, which a table cannot number; take shorter texts or "
          "fewer characters",
          charset_.name, shortest, longest);
    if (length >= shortest) firsts_.push_back(total.get_ui());
  }
}

Bytes Keyspace::identity() const {
  return fmt::format("{} {} {}-{}", hash_.name(), to_hex(charset_.characters), shortest(), longest());
}

Bytes Keyspace::text(u64 index) const {
  u32 length = longest();
  while (index < first_of_length(length)) --length;
  index -= first_of_length(length);
  Bytes text(length, '\0');
  for (const Bytes& characters = charset_.characters; length-- > 0; index /= characters.size())
    text[length] = characters[index % characters.size()];
  return hash_.widens_candidate() ? latin1_as_utf8(text) : text;
}

u64 Keyspace::reduce(std::string_view digest, u32 position) const {
  u64 number = 0;
  for (size_t i = 0; i < 8; ++i) number |= u64(u8(digest[i])) << 8 * i;
  return (number + position) % size();
}

u64 Keyspace::end_of(ChainSegment segment) const {
  for (u32 step = 0; step < segment.steps; ++step) {
    stop_if_cancelled();
    segment.index = reduce(hash_.reference(text(segment.index)), segment.position + step);
  }
  return segment.index;
}

}  // namespace quern::rainbow
