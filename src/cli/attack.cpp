#include "cli/attack.h"

#include <algorithm>

#include "base/text.h"
#include "cli/output.h"
#include "cli/patterns.h"
#include "keyspace/held_lists.h"
#include "keyspace/rule_machine.h"
#include "keyspace/word_file.h"

namespace quern::cli {
namespace {

namespace fs = std::filesystem;

fs::file_status status_of(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" ? fs::file_status(fs::file_type::fifo) : fs::status(operand, ignored);
}

void tell_of(const keyspace::WordSource& source, const keyspace::Skipped& skipped) {
  if (skipped.lines != 0)
    warn(fmt::format("{}: {} {} skipped for being longer than {} bytes{}; the first is line {}", name_of(source.path),
                     skipped.lines, skipped.lines == 1 ? "line is" : "lines are", int(keyspace::longest_word),
                     source.hex ? " or not hex" : "", skipped.first_line));
}

}  // namespace

Attack::Attack(const Options& options, const std::vector<std::string>& operands, bool may_pipe)
    : options_(options), alphabets_(custom_sets(options)) {
  const AttackOptions& attack = options.attack;
  spec_.range = options.range;
  if (!attack.rule_files.empty()) spec_.rules = std::make_shared<keyspace::RuleSet>(attack.rule_files, warn);
  for (const std::string& file : options.word_files)
    alphabets_.word_lists.push_back(list(file, alphabets_.word_lists.empty() ? attack.left_rule : attack.right_rule));

  const u64 mode = attack.mode.value_or(0);
  if (mode == 1 && operands.size() != 2) throw Error("-a 1 takes two word lists");
  if (mode == 3 && operands.empty()) throw Error("-a 3 needs a mask, such as '?l?l?l?d'");
  if (mode >= 6 && operands.size() < 2)
    throw Error("-a {} takes {}", mode, mode == 6 ? "a word list and then a mask" : "a mask and then a word list");
  if (mode == 1) add_products(lists(operands[0], attack.left_rule), lists(operands[1], attack.right_rule));
  if (mode >= 6) {
    const std::vector<keyspace::Pattern> mask = masks(mode == 6 ? operands.back() : operands.front());
    for (size_t i = mode - 6; i < operands.size() + mode - 7; ++i) {
      const std::vector<keyspace::Pattern> words =
          lists(operands[i], mode == 7 && !attack.right_rule.empty() ? attack.right_rule : attack.left_rule);
      add_products(mode == 6 ? words : mask, mode == 6 ? mask : words);
    }
  }
  if (mode == 0 && operands.empty())
    for (const std::string& file : options.word_files.empty() ? std::vector<std::string>{"-"} : options.word_files)
      add_operand(file);
  if (mode == 0 || mode == 3)
    for (const std::string& operand : operands) add_operand(operand);
  if (!operands.empty()) require_every_list_used(options, alphabets_, spec_.patterns);
  settle_lists(may_pipe);
}

void Attack::add_operand(const std::string& operand) {
  const std::optional<u64> mode = options_.attack.mode;
  const bool is_mask =
      mode ? mode == 3
           : is_mask_file(operand) || (!exists(status_of(operand)) && operand.find('?') != std::string::npos);
  add_products(is_mask ? masks(operand) : lists(operand, options_.attack.left_rule), {keyspace::Pattern()});
}

void Attack::add_products(const std::vector<keyspace::Pattern>& left, const std::vector<keyspace::Pattern>& right) {
  for (const keyspace::Pattern& first : left)
    for (const keyspace::Pattern& second : right)
      std::ranges::copy(second, std::back_inserter(spec_.patterns.emplace_back(first)));
}

std::vector<keyspace::Pattern> Attack::lists(const std::string& operand, const Words& rule) {
  if (!is_directory(status_of(operand))) return {{list(operand, rule)}};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(operand))
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) files.push_back(entry.path());
  if (files.empty()) throw Error("the folder {} has no word list in it", name_of(operand));
  std::ranges::sort(files);
  std::vector<keyspace::Pattern> patterns;
  for (const std::string& file : files) patterns.push_back({list(file, rule)});
  return patterns;
}

std::vector<keyspace::Pattern> Attack::masks(const std::string& operand) {
  const AttackOptions& attack = options_.attack;
  const bool is_file =
      is_regular_file(status_of(operand)) || (operand.ends_with(".hcmask") && operand.find('?') == std::string::npos);
  std::vector<keyspace::Pattern> whole =
      patterns_of(operand, is_file, alphabets_, options_.hex_charset && (is_file || attack.mode));
  if (!attack.increments && !attack.increment_min && !attack.increment_max) return whole;
  std::vector<keyspace::Pattern> starts;
  for (const keyspace::Pattern& pattern : whole)
    std::ranges::move(increments_of(pattern, attack.increment_min.value_or(1),
                                    attack.increment_max.value_or(keyspace::longest_candidate)),
                      std::back_inserter(starts));
  if (starts.empty())
    throw Error("no start of '{:.200}' has from --increment-min to --increment-max positions", printable(operand));
  return starts;
}

keyspace::Element Attack::list(const std::string& file, const Words& rule) {
  std::shared_ptr<keyspace::WordList>& known = lists_[{file, rule}];
  if (known) return {.choices = nullptr, .list = known};
  const keyspace::WordSource source{file, options_.attack.hex_words, rule};
  if (!exists(status_of(file)))
    throw Error("there is no file {}{}", name_of(file),
                file.find('?') != std::string::npos ? "; is it a mask, in the place of a word list?" : "");
  if (is_regular_file(status_of(file))) {
    std::error_code ignored;
    if (fs::file_size(file, ignored) > u64(1) << 30 && !options_.quiet) tell("counting the words of " + name_of(file));
    const auto counted = std::make_shared<keyspace::WordFile>(source);
    take_note(source, counted->skipped(), counted->size());
    known = counted;
  } else if (pipe_) {
    if (pipe_->path == file)
      throw Error("{} can be read only once, so it cannot go through both -j and -k", name_of(file));
    known = hold_pipe(source);
  } else {
    StringList one_word;
    one_word.add(" ");
    pipe_ = source;
    known = stand_in_ = keyspace::hold(std::move(one_word));
  }
  return {.choices = nullptr, .list = known};
}

void Attack::take_note(const keyspace::WordSource& source, const keyspace::Skipped& skipped, size_t words) {
  tell_of(source, skipped);
  skipped_ += skipped.lines;
  if (words == 0) empty_list_ = name_of(source.path);
}

std::shared_ptr<keyspace::WordList> Attack::hold_pipe(const keyspace::WordSource& source) {
  keyspace::WordReader reader(source, 0, [](size_t) { return 0; });
  StringList words;
  while (const std::optional<keyspace::Block> block = reader.next())
    for (size_t i = 0; i < block->words; ++i) words.add((*block->chunk)[i]);
  take_note(source, reader.skipped(), words.size());
  return keyspace::hold(std::move(words));
}

void Attack::settle_lists(bool may_pipe) {
  const bool pipes = pipe_ && may_pipe && keyspace::PipedSpace::suits(spec_, stand_in_);
  keyspace::HeldLists held;
  if (pipe_ && !pipes) held[stand_in_] = hold_pipe(*pipe_);
  hold_other_lists(spec_.patterns, pipes, std::move(held));
  std::erase_if(spec_.patterns, [](const keyspace::Pattern& pattern) {
    return std::ranges::count(pattern, 0, &keyspace::Element::radix) != 0;
  });
  if (spec_.patterns.empty()) throw Error("{} has no words to try; it should have one a line", empty_list_);
  if (pipes && pipe_) piped_ = std::make_shared<keyspace::PipedSpace>(spec_, stand_in_, *pipe_);
}

void Attack::tell_of_skipped_in_pipe() const {
  if (piped_ && pipe_) tell_of(*pipe_, piped_->skipped());
}

}  // namespace quern::cli
