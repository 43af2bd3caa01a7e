#include "runner/checkpoint.h"

#include <cmath>

#include "base/gcrypt.h"
#include "base/record.h"
#include "base/text.h"

namespace quern::runner {
namespace {

// Every version starts and ends alike, so damage can be told from a newer format.
constexpr std::string_view magic = "quern checkpoint ";
constexpr unsigned version = 1;

Bytes last_line(std::string_view before) { return to_hex(checksum(before)) + '\n'; }

}  // namespace

void LogMark::advance(std::string_view appended) {
  bytes += appended.size();
  for (const char byte : appended) fnv1a = (fnv1a ^ u8(byte)) * 0x100000001b3;
}

Bytes encode(const Checkpoint& checkpoint) {
  Record record;
  record.add("job", to_hex(checkpoint.identity)).add("folder", checkpoint.invocation.folder);
  for (const std::string& argument : checkpoint.invocation.arguments) record.add("argument", argument);
  record.add("seed", std::to_string(checkpoint.seed))
      .add("microseconds", std::to_string(std::llround(checkpoint.seconds * 1e6)))
      .add("size", checkpoint.size.get_str())
      .add("done", checkpoint.done.to_text())
      .add("hits-bytes", std::to_string(checkpoint.hits.bytes))
      .add("hits-fnv1a", std::to_string(checkpoint.hits.fnv1a))
      .add("state", checkpoint.state);
  Bytes bytes = record.encode(fmt::format("{}{}\n", magic, version));
  bytes += last_line(bytes);
  return bytes;
}

Checkpoint decode_checkpoint(std::string_view bytes) {
  std::string_view body = bytes.substr(0, bytes.size() - std::min(bytes.size(), 2 * checksum_bytes + 1));
  if (!body.starts_with(magic) || bytes.substr(body.size()) != last_line(body)) throw Error("its checksum is wrong");
  body.remove_prefix(magic.size());
  const std::string_view written_by = body.substr(0, body.find('\n'));
  if (written_by != std::to_string(version))
    throw NewerCheckpoint("it has format {:.20}, and this quern reads up to {}", printable(written_by), version);

  const Record record = Record::decode(body.substr(std::min(body.size(), written_by.size() + 1)));
  return {.identity = from_hex(record.one("job")).value_or(""),
          .invocation = {record.one("folder"), record.all("argument")},
          .seed = record.number("seed").get_ui(),
          .seconds = record.number("microseconds").get_d() / 1e6,
          .size = record.number("size"),
          .done = IntervalSet::from_text(record.one("done")),
          .hits = {record.number("hits-bytes").get_ui(), record.number("hits-fnv1a").get_ui()},
          .state = record.one("state")};
}

}  // namespace quern::runner
