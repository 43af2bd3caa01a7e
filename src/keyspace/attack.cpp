#include "keyspace/attack.h"

#include <algorithm>

#include "base/text.h"
#include "keyspace/held_lists.h"
#include "keyspace/rule_machine.h"
#include "keyspace/typos.h"
#include "keyspace/word_file.h"

namespace quern::keyspace {
namespace {

namespace fs = std::filesystem;

fs::file_status status_of(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" ? fs::file_status(fs::file_type::fifo) : fs::status(operand, ignored);
}

WordRule rule_of(const char* option, const std::string& text, Edition edition) {
  try {
    return WordRule(text, edition);
  } catch (const Error& error) {
    throw Error("{} {:.100}: {}", option, printable(text), error.what());
  }
}

const char* why_not_a_list(const fs::path& entry) {
  const fs::file_status status = status_of(entry);
  if (entry.filename().string().starts_with('.')) return "is hidden";
  if (is_directory(status)) return "is a sub-folder";
  return is_regular_file(status) ? nullptr : exists(status) ? "is not a plain file" : "is a link that leads nowhere";
}

}  // namespace

Attack::Attack(AttackRequest request, Warn warn, Warn note)
    : request_(std::move(request)),
      warn_(std::move(warn)),
      note_(std::move(note)),
      left_rule_(rule_of("-j", request_.left_rule, request_.edition)),
      right_rule_(rule_of("-k", request_.right_rule, request_.edition)),
      masks_(request_, warn_) {
  spec_.range = request_.range;
  if (!request_.rule_files.empty()) {
    spec_.rules = std::make_shared<RuleSet>(request_.rule_files, warn_, request_.edition);
    skipped_.rules = spec_.rules->skipped();
  }
  if (request_.mode.value_or(0) != 0 || !request_.operands.empty() || !request_.patterns.empty()) {
    add_word_lists();
    add_operands();
  } else {
    for (const std::string& file : request_.word_files) add_operand(file);
    if (request_.next_word) add_products({{list("", left_rule_, request_.next_word)}});
    if (spec_.patterns.empty()) add_operand("-");
  }
  if (request_.edition == Edition::current) require_options_used();
  settle_lists();
  if (request_.typos != 0) add_typos();
}

void Attack::add_typos() {
  if (request_.typos > max_typos) throw Error("--typos may be up to {}", max_typos);
  if (request_.range.skip != 0 || request_.range.limit) throw Error("--typos does not go with --skip or --limit");
  if (const Big count = make_space(spec_)->size(); count > max_meant)
    throw Error("--typos is for up to {} candidates that you nearly remember, and these are {}", max_meant,
                count.get_str());
  StringList meant;
  list_all([&](std::string_view text) { meant.add(text); });
  if (meant.longest() > longest_meant) throw Error("with --typos, a candidate may have {} bytes", longest_meant);
  with_typos_ = with_typos(meant, request_.typos);
}

void Attack::list_all(const Listing::Visit& visit) const {
  if (!with_typos_) return list_candidates(spec_, visit);
  for (Big at = 0; at < with_typos_->size();) {
    const Listing listing = with_typos_->listing(at, ~u64(0)).value();
    listing.visit_all(visit);
    at += listing.count;
  }
}

void Attack::add_word_lists() {
  std::vector<Element>& all = masks_.word_lists();
  for (const std::string& file : request_.word_files) all.push_back(list(file, all.empty() ? left_rule_ : right_rule_));
  if (request_.next_word) all.push_back(list("", all.empty() ? left_rule_ : right_rule_, request_.next_word));
}

void Attack::add_operands() {
  const std::vector<std::string>& operands = request_.operands;
  const u64 mode = request_.mode.value_or(0);
  if (mode == 1 && operands.size() != 2) throw Error("-a 1 takes two word lists");
  if (mode == 3 && operands.empty() && request_.patterns.empty()) throw Error("-a 3 needs a mask, such as '?l?l?l?d'");
  if (mode >= 6 && operands.size() < 2)
    throw Error("-a {} takes {}", mode, mode == 6 ? "a word list and then a mask" : "a mask and then a word list");
  if (mode == 1) add_products(lists(operands[0], left_rule_), lists(operands[1], right_rule_));
  if (mode >= 6) {
    const std::vector<Pattern> mask = masks(mode == 6 ? operands.back() : operands.front());
    for (size_t i = mode - 6; i < operands.size() + mode - 7; ++i) {
      const std::vector<Pattern> words =
          lists(operands[i], mode == 7 && !right_rule_.identity().empty() ? right_rule_ : left_rule_);
      add_products(mode == 6 ? words : mask, mode == 6 ? mask : words);
    }
  }
  if (mode == 0 || mode == 3)
    for (const std::string& operand : operands) add_operand(operand);
  for (const std::string& pattern : request_.patterns) add_products(masks_.read(pattern, false, false));
}

void Attack::add_operand(const std::string& operand) {
  const bool is_file_of_masks = is_mask_file(operand);
  if (request_.is_plain) {
    if (!is_file_of_masks && is_file_on_disk(operand))
      warn_(fmt::format("{0} is taken as text; for the words of that file, write --words {0} '?w'", name_of(operand)));
    return add_products(masks_.read(operand, is_file_of_masks, is_file_of_masks && request_.hex_charset));
  }
  const bool may_be_text = request_.typos != 0 || operand.find('?') != std::string::npos;
  const bool is_mask =
      request_.mode ? request_.mode == 3 : is_file_of_masks || (may_be_text && !exists(status_of(operand)));
  add_products(is_mask ? masks(operand) : lists(operand, left_rule_));
}

void Attack::add_products(const std::vector<Pattern>& left, const std::vector<Pattern>& right) {
  require_room_for(positions_ += positions_in(left) * right.size() + positions_in(right) * left.size());
  for (const Pattern& first : left)
    for (const Pattern& second : right)
      std::ranges::copy(second, std::back_inserter(spec_.patterns.emplace_back(first)));
}

std::vector<Pattern> Attack::lists(const std::string& operand, const WordRule& rule) {
  if (!is_directory(status_of(operand))) return {{list(operand, rule)}};
  std::error_code error;
  std::vector<std::string> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(operand, error)) entries.push_back(entry.path());
  if (error) throw Error("cannot read the folder {}: {}", name_of(operand), error.message());
  std::ranges::sort(entries);
  std::vector<Pattern> patterns;
  for (const std::string& entry : entries) {
    if (const char* reason = why_not_a_list(entry)) {
      warn_(fmt::format("{} {}, and is not read as part of its folder", name_of(entry), reason));
      ++skipped_.files;
    } else {
      patterns.push_back({list(entry, rule)});
    }
  }
  if (patterns.empty()) throw Error("the folder {} has no word list in it", name_of(operand));
  return patterns;
}

std::vector<Pattern> Attack::masks(const std::string& operand) {
  const bool is_file =
      is_file_on_disk(operand) || (operand.ends_with(".hcmask") && operand.find('?') == std::string::npos);
  return masks_.read(operand, is_file, request_.hex_charset && (is_file || request_.mode));
}

Element Attack::list(const std::string& file, const WordRule& rule, const NextWord& next_word) {
  if (!next_word && !exists(status_of(file)))
    throw Error("there is no file {}{}", name_of(file),
                file.find('?') != std::string::npos ? "; is it a mask, in the place of a word list?" : "");
  Element& known = lists_[{file, rule.identity()}];
  if (known.list || known.choices) return known;
  const WordSource source{.path = next_word ? "the caller's list" : file,
                          .hex = request_.hex_words,
                          .rule = rule,
                          .decodes = request_.decodes_words && !next_word,
                          .edition = request_.edition,
                          .next_word = next_word};
  if (request_.is_plain && !next_word) {
    known.choices = std::make_shared<StringList>(read_word_list(file, request_.edition));
  } else if (is_file_on_disk(file)) {
    std::error_code ignored;
    if (fs::file_size(file, ignored) > u64(1) << 30 && note_) note_("counting the words of " + name_of(file));
    const auto counted = std::make_shared<WordFile>(source);
    take_note(source, counted->skipped(), counted->size());
    known.list = counted;
  } else if (pipe_) {
    if (pipe_->path == file)
      throw Error("{} can be read only once, so it cannot go through both -j and -k", name_of(file));
    known.list = hold_pipe(source);
  } else {
    StringList one_word;
    one_word.add(" ");
    pipe_ = source;
    known.list = stand_in_ = hold(std::move(one_word));
  }
  return known;
}

bool Attack::draws_on(const Element& words) const {
  const auto is_it = [&](const Element& one) { return one.choices == words.choices && one.list == words.list; };
  return std::ranges::any_of(spec_.patterns, [&](const Pattern& one) { return std::ranges::any_of(one, is_it); });
}

void Attack::require_options_used() {
  for (size_t i = 0; const Element& words : masks_.word_lists()) {
    if (!draws_on(words))
      throw Error("no ?w in the pattern '{}' draws on {}; add one, or put quotes around text with spaces",
                  printable((request_.patterns.empty() ? request_.operands : request_.patterns).back()),
                  i < request_.word_files.size() ? name_of(request_.word_files[i]) : "the caller's list");
    ++i;
  }
  masks_.require_options_used();
  const auto is_unused = [&](const WordRule& rule) {
    return !rule.identity().empty() &&
           std::ranges::none_of(lists_, [&](const auto& one) { return one.first.second == rule.identity(); });
  };
  if (is_unused(left_rule_))
    throw Error("-j changes the words of the left list, and there is none; for a rule on every candidate, use -r");
  if (is_unused(right_rule_))
    throw Error("-k changes the words of the right list, and there is none; for a single list, use -j");
  if (request_.hex_words && lists_.empty()) throw Error("--hex-wordlist is for word lists, and there is none");
}

void Attack::tell_of(const WordSource& source, const Skipped& skipped) const {
  if (skipped.lines != 0)
    warn_(fmt::format("{}: {} {} skipped for being longer than {} bytes{}; the first is line {}", name_of(source.path),
                      skipped.lines, skipped.lines == 1 ? "line is" : "lines are", int(longest_word),
                      source.hex ? " or not hex" : "", skipped.first_line));
  if (skipped.zero_lines != 0)
    warn_(
        fmt::format("{} has many zero bytes in {} of its lines, which are tried as they are; if that part is UTF-16, "
                    "save it as UTF-8",
                    name_of(source.path), skipped.zero_lines));
}

void Attack::take_note(const WordSource& source, const Skipped& skipped, size_t words) {
  tell_of(source, skipped);
  skipped_.words += skipped.lines;
  if (words == 0) empty_list_ = name_of(source.path);
}

std::shared_ptr<WordList> Attack::hold_pipe(const WordSource& source) {
  WordReader reader(source, 0, [](size_t) { return 0; });
  StringList words;
  size_t empty_words = 0;  // in all, since a pipe's blocks differ from run to run
  while (const std::optional<Block> block = reader.next())
    for (size_t i = 0; i < block->words; ++i)
      if (const std::string_view word = (*block->chunk)[i]; !word.empty() || ++empty_words <= max_empty_words)
        words.add(word);
  take_note(source, reader.skipped(), words.size());
  return hold(std::move(words));
}

void Attack::settle_lists() {
  const bool pipes = pipe_ && request_.may_pipe && request_.typos == 0 && PipedSpace::suits(spec_, stand_in_);
  HeldLists held;
  if (pipe_ && !pipes) held[stand_in_] = hold_pipe(*pipe_);
  hold_other_lists(spec_.patterns, pipes, std::move(held));
  std::erase_if(spec_.patterns,
                [](const Pattern& pattern) { return std::ranges::count(pattern, 0, &Element::radix) != 0; });
  if (spec_.patterns.empty()) throw Error("{} has no words to try; it should have one a line", empty_list_);
  if (pipes && pipe_) piped_ = std::make_shared<PipedSpace>(spec_, stand_in_, *pipe_);
}

SkipCounts Attack::skipped() const {
  return {skipped_.words + (piped_ ? piped_->skipped().lines : 0), skipped_.rules, masks_.skipped(), skipped_.files};
}

void Attack::tell_of_skipped_in_pipe() const {
  if (piped_ && pipe_) tell_of(*pipe_, piped_->skipped());
}

std::unique_ptr<Attack> open_attack(AttackRequest request, const Warn& warn, const Warn& note,
                                    const IsSaved& is_saved) {
  const auto is_read_once = [](const std::string& name) { return is_other(status_of(name)); };
  if (!is_saved || request.next_word || (request.operands.empty() && request.word_files.empty()) ||
      std::ranges::any_of(request.operands, is_read_once) || std::ranges::any_of(request.word_files, is_read_once) ||
      std::ranges::any_of(request.rule_files, is_read_once))
    return std::make_unique<Attack>(std::move(request), warn, note);

  std::unique_ptr<Attack> current;
  std::exception_ptr refusal;
  try {
    current = std::make_unique<Attack>(request, warn, note);
    if (is_saved(*current)) return current;
  } catch (const Error&) {
    refusal = std::current_exception();
  }
  try {
    request.edition = Edition::first;
    if (auto first = std::make_unique<Attack>(
            std::move(request), [](const std::string&) {}, note);
        is_saved(*first)) {
      warn(
          "this job goes on as it was begun by an earlier version of quern, which left out empty lines and newer "
          "rules, "
          "and read some files and options differently; to try those candidates too, run the command again afterwards, "
          "or now with --fresh");
      return first;
    }
  } catch (const Error&) {  // then that version cannot have begun it
  }
  if (refusal) std::rethrow_exception(refusal);
  return current;
}

}  // namespace quern::keyspace
