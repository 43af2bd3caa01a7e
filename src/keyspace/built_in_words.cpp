#include "keyspace/built_in_words.h"

#include "base/count_table.h"
#include "base/text.h"

// As a string in the source, two megabytes would slow each build.
asm(".pushsection .rodata\n.globl quern_word_lists\n.hidden quern_word_lists\nquern_word_lists:\n"
#include "word_lists.inc"
    ".byte 0\n.popsection");
extern "C" const char quern_word_lists[];  // NOLINT(modernize-avoid-c-arrays)

namespace quern::keyspace {
namespace {

// zxcvbn has a line for each list:  "NAME": "WORD,WORD".split(","),
BuiltInWords::List list_in_zxcvbn(std::string_view text, const std::string& name) {
  const size_t start = text.find('"' + name + "\": \"");
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + name.size() + 5);
  BuiltInWords::List list = split(text.substr(0, text.find("\".split")), ',');
  std::erase_if(list, [](std::string_view word) { return word.find('\\') != std::string_view::npos; });
  return list;
}

BuiltInWords read_built_in_words() {
  BuiltInWords all{};
  const std::string_view files = static_cast<const char*>(quern_word_lists);
  all.fingerprint = quern::key_of(files);
  for (const std::string_view file : split(files, '\f')) {
    const std::string_view name = file.substr(0, file.find('\n')), text = file.substr(name.size());
    if (name.ends_with(".py")) {
      for (const auto& [list, title] : {std::pair(&all.passwords, "passwords"),
                                        {&all.written_words, "english_wikipedia"},
                                        {&all.spoken_words, "us_tv_and_film"},
                                        {&all.female_names, "female_names"},
                                        {&all.male_names, "male_names"},
                                        {&all.surnames, "surnames"}})
        *list = list_in_zxcvbn(text, title);
      continue;
    }
    for (const std::string_view word : split(text, '\n')) {
      if (word.empty() || word.starts_with("#!comment")) continue;
      if (name.ends_with(".lst"))
        all.john_passwords.push_back(word);
      else if (word.find('\'') == std::string_view::npos)
        all.dictionary.push_back({word, 10 * (name.end()[-2] - '0') + name.back() - '0'});
    }
  }
  return all;
}

}  // namespace

const BuiltInWords& built_in_words() {
  static const auto& all = *new BuiltInWords(read_built_in_words());
  return all;
}

}  // namespace quern::keyspace
