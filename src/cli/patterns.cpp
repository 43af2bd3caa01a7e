#include "cli/patterns.h"

#include <algorithm>
#include <map>

#include "base/lines.h"
#include "base/text.h"
#include "cli/output.h"

namespace quern::cli {
namespace {

bool is_plain_file(const std::string& argument) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(argument, ignored);
}

std::string set_text(const std::string& argument) {
  if (!is_plain_file(argument)) return argument;
  std::string joined;
  for_each_line(read_text(argument), [&](std::string_view line, size_t) { joined += line; });
  return joined;
}

// As in a regular expression: ?l{1,6}. To hashcat that is text, so it is here too.
void warn_of_bare_repeat(const std::string& text) {
  for (size_t open = 2; (open = text.find('{', open)) != std::string::npos; ++open) {
    const size_t close = text.find_first_not_of("0123456789,", open + 1);
    if (text[open - 2] != '?' || text[open - 1] == '?' || close == open + 1 || close == std::string::npos ||
        text[close] != '}')
      continue;
    return warn(fmt::format("in '{0:.200}', {1} is taken as text; a repeat is written ?{1}", printable(text),
                            text.substr(open, close + 1 - open)));
  }
}

}  // namespace

keyspace::Alphabets custom_sets(const Options& options) {
  keyspace::Alphabets alphabets;
  for (size_t k = 0; k < alphabets.custom_sets.size(); ++k)
    if (const auto& set = options.custom_sets[k])
      alphabets.custom_sets[k] = parse_set(set_text(*set), alphabets, options.hex_charset);
  return alphabets;
}

bool is_mask_file(const std::string& operand) {
  return ascii_lower(operand).ends_with(".hcmask") && is_plain_file(operand);
}

std::vector<keyspace::Pattern> patterns_of(const std::string& operand, bool is_file,
                                           const keyspace::Alphabets& alphabets, bool hex) {
  if (!is_file) {
    warn_of_bare_repeat(operand);
    return {parse_pattern(operand, alphabets, hex)};
  }
  std::vector<keyspace::Pattern> patterns;
  take_good_lines(operand, warn,
                  [&](std::string_view line) { patterns.push_back(parse_mask_line(line, alphabets, hex, set_text)); });
  if (patterns.empty()) throw Error("{} has no mask that can be used", name_of(operand));
  return patterns;
}

void require_every_list_used(const Options& options, const keyspace::Alphabets& alphabets,
                             const std::vector<keyspace::Pattern>& patterns) {
  for (size_t i = 0; i < options.word_files.size(); ++i) {
    const auto draws_on_it = [&](const keyspace::Element& element) {
      return element.choices == alphabets.word_lists[i].choices && element.list == alphabets.word_lists[i].list;
    };
    if (std::ranges::none_of(
            patterns, [&](const keyspace::Pattern& pattern) { return std::ranges::any_of(pattern, draws_on_it); }))
      throw Error("no ?w in the pattern '{}' draws on {}; add one, or put quotes around text with spaces",
                  printable(options.operands.back()), printable(options.word_files[i]));
  }
}

keyspace::AttackSpec plain_patterns(const Options& options) {
  keyspace::Alphabets alphabets = custom_sets(options);
  std::map<std::string, keyspace::Strings> lists;
  for (const std::string& file : options.word_files) {
    if (!lists.contains(file)) lists[file] = std::make_shared<StringList>(keyspace::read_word_list(file));
    alphabets.word_lists.push_back({lists[file]});
  }
  keyspace::AttackSpec spec{.patterns = {}, .range = options.range};
  for (const std::string& text : options.operands) {
    const bool is_file = is_mask_file(text);
    if (!is_file && is_plain_file(text))
      warn(fmt::format("{0} is taken as text; for the words of that file, write --words {0} '?w'", name_of(text)));
    std::ranges::move(patterns_of(text, is_file, alphabets, is_file && options.hex_charset),
                      std::back_inserter(spec.patterns));
  }
  require_every_list_used(options, alphabets, spec.patterns);
  return spec;
}

}  // namespace quern::cli
