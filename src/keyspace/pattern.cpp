#include "keyspace/pattern.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace quern::keyspace {
namespace {

const std::map<char, Strings>& built_in_sets() {
  static const auto sets = [] {
    const Bytes l = byte_range('a', 'z'), u = byte_range('A', 'Z'), d = byte_range('0', '9');
    const Bytes s = byte_range(' ', '/') + byte_range(':', '@') + byte_range('[', '`') + byte_range('{', '~');
    const std::map<char, Bytes> members = {{'l', l},
                                           {'u', u},
                                           {'d', d},
                                           {'h', d + "abcdef"},
                                           {'H', d + "ABCDEF"},
                                           {'s', s},
                                           {'a', l + u + d + s},
                                           {'b', byte_range(0, 255)},
                                           {'?', "?"}};
    std::map<char, Strings> lists;
    for (const auto& [name, bytes] : members) {
      const auto list = std::make_shared<StringList>();
      for (const char& byte : bytes) list->add({&byte, 1});
      lists[name] = list;
    }
    return lists;
  }();
  return sets;
}

class Reader {
 public:
  Reader(std::string_view kind, std::string_view text, const Alphabets& alphabets)
      : kind_(kind), text_(text), rest_(text), alphabets_(alphabets) {}

  bool at_end() const { return rest_.empty(); }

  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  // A ?x set, or a set of the one character that comes next.
  Strings set(bool hex = false) {
    if (skip("?")) return named_set();
    const auto single = std::make_shared<StringList>();
    if (!hex) {
      single->add(character());
    } else if (const auto byte = from_hex(rest_.substr(0, 2))) {
      single->add(*byte);
      rest_.remove_prefix(2);
    } else {
      fail("with --hex-charset, each byte is two hex digits");
    }
    return single;
  }

  // What follows "?(": texts with | between them. In those, ? comes before a ?, | or ) that is text.
  Strings alternatives() {
    StringSet all;
    for (Bytes text;;) {
      if (at_end()) fail("a ?( has no )");
      if (const bool is_last = skip(")"); is_last || skip("|")) {
        all.add(std::exchange(text, {}));
        if (is_last) return std::make_shared<StringList>(all.list());
        continue;
      }
      if (skip("?") && rest_.find_first_of("?|)") != 0)
        fail("between ?( and ) there are only texts; write ??, ?| and ?) for those marks");
      text += character();
    }
  }

  // What follows "?{".
  void repeat(Element& element) {
    element.minimum = element.maximum = number();
    if (skip(",")) element.maximum = number();
    if (!skip("}")) fail(repeat_syntax);
    if (element.minimum > element.maximum) fail("in ?{MIN,MAX}, MIN is more than MAX");
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw BadLine("{} '{:.200}': {}", kind_, printable(text_), reason);
  }

 private:
  static constexpr std::string_view repeat_syntax = "a repeat is written ?{N} or ?{MIN,MAX}";

  // A byte that is not UTF-8 stands for itself.
  std::string_view character() {
    const std::string_view found = rest_.substr(0, std::max<size_t>(1, utf8_length(rest_)));
    rest_.remove_prefix(found.size());
    return found;
  }

  Strings named_set() {
    if (at_end()) fail("it ends in a lone ?; write ?? for a question mark");
    const std::string_view name = character();
    if (built_in_sets().contains(name[0])) return built_in_sets().at(name[0]);
    if (name[0] < '1' || name[0] > '8')
      fail(fmt::format("?{} is not a set; use ?l ?u ?d ?h ?H ?s ?a ?b, ?1 to ?8, or ?? for a question mark",
                       printable(name)));
    const Strings& custom = alphabets_.custom_sets[size_t(name[0] - '1')];
    if (!custom) fail(fmt::format("?{0} is not defined; give it with -{0}", name));
    if (alphabets_.on_use) alphabets_.on_use(size_t(name[0] - '1'), custom);
    return custom;
  }

  size_t number() {
    size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::invalid_argument) fail(repeat_syntax);
    if (error != std::errc() || value > longest_candidate)
      fail(fmt::format("a repeat may be at most {}", longest_candidate));
    rest_.remove_prefix(size_t(end - rest_.data()));
    return value;
  }

  std::string_view kind_, text_, rest_;
  const Alphabets& alphabets_;
};

void check_limits(const Pattern& pattern, const Reader& reader) {
  size_t longest = 0, optional = 0;
  for (const Element& element : pattern) {
    longest += element.maximum * std::max<size_t>(1, element.longest());
    optional += element.maximum - element.minimum;
  }
  if (longest > longest_candidate)
    reader.fail(fmt::format("its candidates reach {} bytes, and the limit is {}", longest, longest_candidate));
  if (optional > max_optional_repeats)
    reader.fail(fmt::format("it has {} optional repeats, and the limit is {}", optional, max_optional_repeats));
}

}  // namespace

Strings parse_set(std::string_view text, const Alphabets& alphabets, bool hex) {
  Reader reader("set", text, alphabets);
  if (reader.at_end()) reader.fail("it is empty");
  const auto members = std::make_shared<StringList>();
  std::set<Bytes> seen;
  while (!reader.at_end()) {
    const Strings part = reader.set(hex);
    for (size_t i = 0; i < part->size(); ++i)
      if (seen.emplace((*part)[i]).second) members->add((*part)[i]);
  }
  return members;
}

Pattern parse_pattern(std::string_view text, const Alphabets& alphabets, bool hex) {
  Reader reader("pattern", text, alphabets);
  if (reader.at_end()) reader.fail("it is empty");
  Pattern pattern;
  for (size_t words = 0; !reader.at_end();) {
    if (reader.skip("?{")) reader.fail("?{..} must follow a character, a set or ?w");
    if (reader.skip("?w")) {
      if (alphabets.word_lists.empty()) reader.fail("?w needs a list; give one with --words FILE");
      pattern.push_back(alphabets.word_lists[std::min(words++, alphabets.word_lists.size() - 1)]);
    } else {
      pattern.push_back({reader.skip("?(") ? reader.alternatives() : reader.set(hex)});
    }
    if (reader.skip("?{")) reader.repeat(pattern.back());
  }
  check_limits(pattern, reader);
  return pattern;
}

Pattern parse_mask_line(std::string_view line, Alphabets alphabets, bool hex,
                        const std::function<std::string(const std::string&)>& set_text) {
  std::vector<std::string> fields(1);
  bool after_mark = false, in_repeat = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool escaped = line[i] == '\\' && i + 1 < line.size();
    const char c = line[escaped ? ++i : i];
    in_repeat = in_repeat ? c != '}' : after_mark && c == '{';
    after_mark = c == '?' && !after_mark;
    if (c == ',' && !escaped && !in_repeat)
      fields.emplace_back();
    else
      fields.back() += c;
  }
  if (fields.size() > alphabets.custom_sets.size() + 1)
    throw BadLine("it has more than eight sets; write \\, for a comma that is text");
  for (size_t k = 0; k + 1 < fields.size(); ++k)
    if (!fields[k].empty()) alphabets.custom_sets[k] = parse_set(set_text(fields[k]), alphabets, hex);
  return parse_pattern(fields.back(), alphabets, hex);
}

std::vector<Pattern> increments_of(const Pattern& pattern, size_t minimum, size_t maximum) {
  std::vector<Pattern> prefixes;
  Pattern prefix;
  for (const Element& element : pattern) {
    if (element.minimum != element.maximum)
      throw Error("--increment does not go with ?{{MIN,MAX}}; use one or the other");
    for (size_t i = 0; i < element.maximum && prefix.size() < maximum; ++i) {
      prefix.push_back({element.choices, 1, 1, element.list});
      if (prefix.size() > max_optional_repeats)
        throw Error("--increment may go up to {} positions", max_optional_repeats);
      if (prefix.size() >= minimum) prefixes.push_back(prefix);
    }
  }
  return prefixes;
}

}  // namespace quern::keyspace
