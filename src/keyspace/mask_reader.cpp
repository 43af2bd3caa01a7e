#include "keyspace/mask_reader.h"

#include <algorithm>

#include "base/text.h"

namespace quern::keyspace {
namespace {

size_t positions_of(const Pattern& pattern) {
  size_t positions = 0;
  for (const Element& element : pattern) positions += std::max<size_t>(1, element.maximum);
  return positions;
}

}  // namespace

void require_room_for(size_t positions) {
  if (positions > max_positions)
    throw Error("the masks have more positions in all than the limit of {}; split them among several runs",
                max_positions);
}

size_t positions_in(const std::vector<Pattern>& patterns) {
  size_t positions = 0;
  for (const Pattern& pattern : patterns) positions += positions_of(pattern);
  return positions;
}

bool is_mask_file(const std::string& operand) {
  return ascii_lower(operand).ends_with(".hcmask") && is_file_on_disk(operand);
}

MaskReader::MaskReader(const AttackRequest& request, const Warn& warn) : request_(request), warn_(warn) {
  alphabets_.on_use = [this](size_t k, const Strings& set) { is_set_used_[k] |= set == alphabets_.custom_sets[k]; };
  for (size_t k = 0; k < alphabets_.custom_sets.size(); ++k)
    if (const auto& set = request.sets[k]) {
      alphabets_.custom_sets[k] =
          parse_set(request.sets_may_name_files ? set_text(*set) : *set, alphabets_, request.hex_charset);
      has_hex_ = true;
    }
}

// In a file, as in hashcat, a question mark is a character like any other.
std::string MaskReader::set_text(const std::string& argument) const {
  const bool is_current = request_.edition == Edition::current;
  if (is_current && argument.ends_with(".hcchr") && !is_file_on_disk(argument))
    throw BadLine("there is no file {}", name_of(argument));
  if (!is_file_on_disk(argument)) return argument;
  std::string joined;
  for_each_line(read_text(argument, request_.edition), [&](std::string_view line, size_t) {
    for (const char c : line) joined.append(c == '?' && is_current ? 2 : 1, c);
  });
  if (joined.empty()) throw BadLine("{} has no characters for a set", name_of(argument));
  return joined;
}

// As in a regular expression: ?l{1,6}. To hashcat that is text, so it is here too.
void MaskReader::warn_of_bare_repeat(const std::string& text) const {
  for (size_t open = 2; (open = text.find('{', open)) != std::string::npos; ++open) {
    const size_t close = text.find_first_not_of("0123456789,", open + 1);
    if (text[open - 2] != '?' || text[open - 1] == '?' || close == open + 1 || close == std::string::npos ||
        text[close] != '}')
      continue;
    return warn_(fmt::format("in '{0:.200}', {1} is taken as text; a repeat is written ?{1}", printable(text),
                             text.substr(open, close + 1 - open)));
  }
}

std::vector<Pattern> MaskReader::read(const std::string& operand, bool is_file, bool hex) {
  has_masks_ = true;
  has_hex_ |= hex;
  std::vector<Pattern> patterns;
  if (is_file) {
    size_t positions = 0;
    const auto take = [&](std::string_view line) {
      patterns.push_back(parse_mask_line(line, alphabets_, hex, [&](const std::string& set) { return set_text(set); }));
      require_room_for(positions += positions_of(patterns.back()));
    };
    skipped_ += take_good_lines(operand, warn_, take, request_.edition);
    if (patterns.empty()) throw Error("{} has no mask that can be used", name_of(operand));
  } else {
    warn_of_bare_repeat(operand);
    patterns.push_back(parse_pattern(operand, alphabets_, hex));
  }
  if (increments()) return increments_of_all(patterns, operand);
  return patterns;
}

bool MaskReader::increments() const {
  return request_.increment != Increment::none || request_.increment_min || request_.increment_max;
}

std::vector<Pattern> MaskReader::increments_of_all(const std::vector<Pattern>& whole,
                                                   const std::string& operand) const {
  const size_t minimum = request_.increment_min.value_or(1),
               maximum = request_.increment_max.value_or(longest_candidate);
  for (size_t positions = 0; const Pattern& pattern : whole)
    if (const size_t last = std::min({positions_of(pattern), maximum, max_optional_repeats}); last >= minimum)
      require_room_for(positions += (minimum + last) * (last + 1 - minimum) / 2);
  const bool from_right = request_.increment == Increment::from_right && request_.edition == Edition::current;
  std::vector<Pattern> parts;
  for (Pattern pattern : whole) {
    if (from_right) std::ranges::reverse(pattern);
    for (Pattern& part : increments_of(pattern, minimum, maximum)) {
      if (from_right) std::ranges::reverse(part);
      parts.push_back(std::move(part));
    }
  }
  if (parts.empty())
    throw Error("no part of '{:.200}' has from --increment-min to --increment-max positions", printable(operand));
  return parts;
}

void MaskReader::require_options_used() const {
  if (increments() && !has_masks_) throw Error("-i and its kin shorten masks, and there is no mask; leave them out");
  // These leave the masks as they were written, and scripts give the same sets to many masks.
  if (request_.hex_charset && !has_hex_)
    warn_("--hex-charset does nothing here; it is for the sets -1 to -8, .hcmask files and the masks of -a");
  for (size_t k = 0; k < is_set_used_.size(); ++k)
    if (request_.sets[k] && !is_set_used_[k])
      warn_(fmt::format("the set -{0} is not used, since no mask has ?{0}", k + 1));
}

}  // namespace quern::keyspace
