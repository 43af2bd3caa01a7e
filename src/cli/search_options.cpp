#include "cli/search_options.h"

#include "base/lines.h"
#include "base/text.h"

namespace quern::cli {
namespace {

Attack& attack_of(Search& search) { return search.attack ? *search.attack : search.attack.emplace(); }

unsigned parse_attack_mode(Value value) {
  if (value.size() == 1 && std::string_view("01367").find(value[0]) != std::string_view::npos)
    return unsigned(value[0] - '0');
  throw Error("quern has hashcat's attack modes 0, 1, 3, 6 and 7");
}

}  // namespace

Options HashChoice::source_options() {
  return {{"", "--hash-source", "FILE", "your own hash function, in C, C++, C# or Java", store(source_)},
          {"", "--hash-function", "NAME", "which function of that file it is", store(function_)}};
}

Options HashChoice::options() {
  return Options{{"-m", "--hash", "HASH", "a name, hashcat's number, or an expression such as 'md5(x + salt)'",
                  store(name_)},
                 {"", "--hash-type", "HASH", "", store(name_)}} +
         source_options();
}

std::optional<Hash> HashChoice::get() const {
  if (name_ && source_) throw Error("give either -m or --hash-source");
  if (source_) return Hash::from_source(read_text(*source_), name_of(*source_), function_);
  if (!function_.empty()) throw Error("--hash-function chooses a function of --hash-source");
  return name_ ? std::optional(Hash(*name_)) : std::nullopt;
}

Hash HashChoice::require(std::string_view example) const {
  if (std::optional<Hash> hash = get()) return *hash;
  throw Error("choose a hash with -m, as in: quern {}", example);
}

Options pattern_options(Search& search) {
  Attack& attack = attack_of(search);
  Options options = {
      {"", "--words", "FILE", "the words for ?w, one a line; - is standard input", add_to(search.word_files)}};
  for (size_t k = 1; k <= attack.sets.size(); ++k)
    options.push_back({fmt::format("-{}", k), fmt::format("--custom-charset{}", k), "SET",
                       k == 1 ? "the set ?1, or a file that holds it; likewise -2 to -8" : "",
                       store(attack.sets[k - 1])});
  return options + Options{{"", "--hex-charset", "", "read the sets -1 to -8 as hex", set(attack.hex_sets)}};
}

Options attack_options(Search& search) {
  using enum Attack::Increment;
  Attack& attack = attack_of(search);
  const auto positions = integer_in<u64>(1, 16384);
  return {
      {"-a", "--attack-mode", "N", "0 lists, 1 two lists, 3 masks, 6 list and mask, 7 mask and list",
       store(attack.mode, parse_attack_mode)},
      {"-r", "--rules-file", "FILE", "apply each rule to each candidate; several files multiply",
       add_to(search.rule_files)},
      {"-j", "--rule-left", "RULE", "change or reject the words of the left list", store(attack.left_rule)},
      {"-k", "--rule-right", "RULE", "change or reject the words of the right list", store(attack.right_rule)},
      {"-i", "--increment", "", "try each start of a mask, shortest first",
       [&](Value) { attack.increment = attack.increment == none ? from_the_left : from_the_right; }},
      {"", "--increment-inverse", "", "try each end of a mask, shortest first; also written -ii",
       [&](Value) { attack.increment = from_the_right; }},
      {"", "--increment-min", "N", "the fewest positions of such a start (1)", store(attack.increment_min, positions)},
      {"", "--increment-max", "N", "the most positions of such a start", store(attack.increment_max, positions)},
      {"", "--typos", "N", "also try each candidate with up to N typos", store(search.typos, integer_in<u64>(0, 3))},
      {"", "--hex-wordlist", "", "read words as hex", set(attack.hex_words)},
      {"", "--wordlist-autohex-disable", "", "take a word like $HEX[...] as it is", set(attack.decodes_words, false)},
  };
}

Options range_options(std::string& skip, std::string& limit) {
  return common({{"-s", "--skip", "N", "leave out the first N candidates", store(skip, parse_count)},
                 {"-l", "--limit", "N", "take at most N candidates", store(limit, parse_count)}});
}

Options all_options(bool& all) {
  return {{"", "--all", "", "report every hit, not only the first or the best", set(all)}};
}

Options spelling_options(TargetList& targets) {
  return {{"", "--hex-salt", "", "salts are in hex", set(targets.hex_salt)},
          {"", "--decimal", "", "digests are decimal numbers", set(targets.decimal)}};
}

Options naming_options(TargetList& targets, std::vector<Path>& known, std::optional<double>& min_chance,
                       bool& shows_chances) {
  return {
      {"", "--known", "FILE", "names that are known; hits that look like them rank first", add_to(known)},
      {"", "--chances", "", "end each line with the chance that its name is the true one", set(shows_chances)},
      {"", "--min-chance", "PERCENT", "print only hits that are this likely (50% for guess's plain lines)",
       [&](Value value) { min_chance = value == "0" || value == "0%" ? 0 : parse_share(value); }},
      {"", "--digest-mask", "HEX", "compare only these bits of each digest",
       [&](Value value) { targets.digest_mask = value.empty() ? " " : value; }},
  };
}

bool names_a_file(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || std::filesystem::exists(operand, ignored);
}

void with_targets(const std::string& operand, TargetList& targets, const std::function<void()>& work) {
  if (names_a_file(operand))
    targets.files = {operand};
  else
    targets.lines = {operand};
  try {
    work();
  } catch (const BadTarget& error) {
    throw Error("there is no file '{:.130}', and it is no target either: {}", printable(operand), error.what());
  }
}

}  // namespace quern::cli
