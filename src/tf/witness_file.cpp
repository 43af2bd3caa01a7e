#include "tf/witness_file.h"

#include <fcntl.h>

#include <algorithm>
#include <deque>

#include "base/lines.h"
#include "base/text.h"

namespace quern::tf {
namespace {

constexpr std::string_view witness_magic = "TF WITNESSES";
// Far above what any run writes.
constexpr size_t max_witnesses = 20'000, max_witness_bytes = 1 << 20, longest_witness_line = 100;

class WitnessReader {
 public:
  explicit WitnessReader(std::string_view text) {
    if (text.size() > max_witness_bytes) throw BadWitnesses("it has over {} bytes", max_witness_bytes);
    for_each_line(text, [&](std::string_view line, size_t) {
      if (!trim_spaces(line).empty()) lines_.push_back(trim_spaces(line));
    });
  }

  WitnessFile read() {
    if (lines_.empty() || next() != witness_magic) throw BadWitnesses("it does not start with {}", witness_magic);
    if (const u64 version = number(field("VERSION"), 1 << 30); version != 1)
      throw Error("these witnesses are of version {}; upgrade quern", version);
    WitnessFile file{read_rule(), {}};
    if (const u64 count = number(field("COUNT"), max_witnesses); count != lines_.size())
      throw BadWitnesses("it should have {} witnesses, and has {}", count, lines_.size());
    while (!lines_.empty()) {
      const std::string_view line = next();
      const std::optional<Big> q = parse_big(line);
      if (!q) throw BadWitnesses("'{}' is not a number", printable(line));
      if (const auto objection = file.rule.objection_to(*q)) throw BadWitnesses("the witness {} {}", line, *objection);
      file.witnesses.push_back(*q);
    }
    std::ranges::sort(file.witnesses);
    if (const auto twin = std::ranges::adjacent_find(file.witnesses); twin != file.witnesses.end())
      throw BadWitnesses("the witness {} is there twice", twin->get_str());
    return file;
  }

 private:
  WitnessRule read_rule() try {
    Range range{u32(number(field("EXPONENT"), max_exponent))};
    range.low_bits = u32(number(field("BITLO"), max_bits));
    range.high_bits = u32(number(field("BITHI"), max_bits));
    if (has_field("K")) range.k_range = parse_k_range(field("K"));
    if (has_field("SHARD")) {
      range.shard = number(field("SHARD"), ~u64(0) - 1);
      range.shards = number(field("SHARDS"), ~u64(0));
    }
    return {range, u32(number(field("T"), max_bits))};
  } catch (const Error& error) {
    throw BadWitnesses("{}", error.what());
  }

  std::string_view next() {
    const std::string_view line = lines_.front();
    lines_.pop_front();
    if (line.size() > longest_witness_line) throw BadWitnesses("a line has over {} bytes", longest_witness_line);
    return line;
  }

  bool has_field(const std::string& name) const { return !lines_.empty() && lines_.front().starts_with(name + '='); }

  std::string_view field(const std::string& name) {
    if (!has_field(name)) throw BadWitnesses("its line {}= is missing", name);
    return next().substr(name.size() + 1);
  }

  static u64 number(std::string_view text, u64 maximum) {
    const std::optional<Big> value = parse_big(text);
    if (!value || *value > maximum) throw BadWitnesses("'{}' is not a number up to {}", printable(text), maximum);
    return value->get_ui();
  }

  std::deque<std::string_view> lines_;
};

bool has_only_some_ks(const Range& range) { return range.asked_ks().size() != range.all_ks().size(); }

}  // namespace

std::string WitnessFile::name() const {
  const Range& range = rule.range();
  std::string stem = fmt::format("{}-{}-{}", range.exponent, range.low_bits, range.high_bits);
  if (has_only_some_ks(range)) stem += "-k" + spell_k_range(range.asked_ks());
  if (range.shards != 1) stem += fmt::format("-{}of{}", range.shard, range.shards);
  std::ranges::replace(stem, ':', '-');
  return stem + ".tf";
}

std::string WitnessFile::text() const {
  const Range& range = rule.range();
  std::string lines = fmt::format("{}\nVERSION=1\nEXPONENT={}\nBITLO={}\nBITHI={}\n", witness_magic, range.exponent,
                                  range.low_bits, range.high_bits);
  if (has_only_some_ks(range)) lines += "K=" + spell_k_range(range.asked_ks()) + '\n';
  if (range.shards != 1) lines += fmt::format("SHARD={}\nSHARDS={}\n", range.shard, range.shards);
  lines += fmt::format("T={}\nCOUNT={}\n", rule.bits(), witnesses.size());
  for (const Big& q : witnesses) lines += q.get_str() + '\n';
  return lines;
}

WitnessFile parse_witnesses(std::string_view text) { return WitnessReader(text).read(); }

WitnessFile read_witnesses(const Path& path) {
  std::string text;
  for_each_line_of(path, [&](std::string_view line, size_t) {
    if (text.size() + line.size() > max_witness_bytes) throw BadWitnesses("it has over {} bytes", max_witness_bytes);
    text.append(line) += '\n';
  });
  return parse_witnesses(text);
}

bool is_witness_file(const Path& path) {
  return path.extension() == ".tf" || path.stem().extension() == ".tf" ||
         (is_file_on_disk(path) && File(path, O_RDONLY).read(16).find(witness_magic) != Bytes::npos);
}

}  // namespace quern::tf
