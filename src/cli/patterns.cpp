// The commands that only look at patterns, and how every command reads them.
#include "cli/patterns.h"

#include <algorithm>
#include <map>

#include "cli/commands.h"
#include "support/lines.h"
#include "support/text.h"

namespace quern::cli {
namespace {

std::string set_text(const std::string& argument) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(argument, ignored)) return argument;
  std::string joined;
  for_each_line(read_text(argument), [&](std::string_view line, size_t) { joined += line; });
  return joined;
}

}  // namespace

std::shared_ptr<PatternSpace> pattern_space(const Options& options) {
  Alphabets alphabets;
  for (size_t k = 0; k < alphabets.custom_sets.size(); ++k)
    if (const auto& set = options.custom_sets[k])
      alphabets.custom_sets[k] = parse_set(set_text(*set), alphabets, options.hex_charset);
  std::map<std::string, Strings> unused;
  for (const std::string& file : options.word_files) {
    if (!unused.contains(file)) unused[file] = std::make_shared<StringList>(read_word_list(file));
    alphabets.word_lists.push_back(unused[file]);
  }
  std::vector<Pattern> patterns;
  for (const std::string& text : options.operands)
    for (const Element& element : patterns.emplace_back(parse_pattern(text, alphabets)))
      std::erase_if(unused, [&](const auto& list) { return list.second == element.choices; });
  if (!unused.empty())
    throw Error("no ?w in the pattern '{}' draws on {}; add one, or put quotes around text with spaces",
                printable(options.operands[0]), printable(unused.begin()->first));
  return std::make_shared<PatternSpace>(std::move(patterns), options.range);
}

int run_count(const Options& options) {
  const Big size = pattern_space(options)->size();
  print(options.json ? event("count").count("space", size).str() : size.get_str());
  return finished(options);
}

int run_list(const Options& options) {
  pattern_space(options)->list([&](std::string_view candidate) {
    print(options.json ? event("candidate").text("text", candidate).text("hex", to_hex(candidate)).str()
                       : as_list_line(candidate));
  });
  return finished(options);
}

}  // namespace quern::cli
