#include "gimps/work_line.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>

#include "base/text.h"
#include "mersenne/bounds.h"
#include "tf/range.h"

namespace quern::gimps {
namespace {

constexpr size_t longest_work_line = 100'000;

double real_field(std::string_view text, std::string_view name) {
  double value = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= 0 && value <= 1e15))
    throw Error("'{:.40}' is not a value for {}", printable(text), name);
  return value;
}

u64 whole_field(std::string_view text, std::string_view name) {
  const double value = real_field(text, name);
  if (value != std::floor(value)) throw Error("{} must be a whole number, not {:.40}", name, text);
  return u64(value);
}

class WorkLineParser {
 public:
  explicit WorkLineParser(std::string_view text) : text_(text), line_{.text = std::string(text)} {}

  WorkLine parse() {
    std::string_view rest = text_.substr(0, text_.find('#'));
    if (const size_t end = rest.find(';'); end != std::string_view::npos && ascii_lower(rest.substr(0, 1)) == "b") {
      take_bounds(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    const size_t equals = rest.find('=');
    if (equals == std::string_view::npos) throw Error("it is not a work line, which starts like PRP=");
    const std::string_view spelled = trim_spaces(rest.substr(0, equals));
    const std::string keyword = ascii_lower(spelled);
    if (keyword == "ecm" || keyword == "ecm2") throw Error("quern does no ECM");
    split_fields(rest.substr(equals + 1));
    if (keyword == "prp" || keyword == "prpdc")
      take_prp();
    else if (keyword == "test" || keyword == "doublecheck")
      take_lucas_lehmer(keyword == "test" ? 2 : 1);
    else if (keyword == "pfactor")
      take_pfactor();
    else if (keyword == "pminus1")
      take_pminus1();
    else if (keyword == "cert")
      take_cert();
    else if (keyword == "factor")
      take_factor();
    else
      throw Error("quern does not know the keyword '{:.40}'", printable(spelled));
    if (!fields_.empty()) throw Error("it has a field too many: '{:.40}'", printable(fields_.front()));
    check_number();
    return line_;
  }

 private:
  void take_bounds(std::string_view prefix) {
    for (const std::string_view part : split(prefix, ',')) {
      const size_t equals = std::min(part.find('='), part.size());
      const std::string name = ascii_lower(trim_spaces(part.substr(0, equals)));
      if (equals == part.size() || (name != "b1" && name != "b2"))
        throw Error("'{:.40}' is neither B1=N nor B2=N", printable(part));
      (name == "b1" ? line_.b1 : line_.b2) = whole_field(trim_spaces(part.substr(equals + 1)), "a bound");
    }
  }

  void split_fields(std::string_view list) {
    list = trim_spaces(list);
    if (const size_t quote = list.find('"'); quote != std::string_view::npos) {
      if (list.find('"', quote + 1) != list.size() - 1)
        throw Error("known factors must come last, in one pair of double quotes");
      const std::string_view factors = trim_spaces(list.substr(quote + 1, list.size() - quote - 2));
      if (!factors.empty()) line_.number.factors = mersenne::parse_factors(factors);
      list = trim_spaces(list.substr(0, quote));
    }
    if (list.ends_with(',')) list.remove_suffix(1);
    for (const std::string_view field : split(list, ',')) fields_.push_back(trim_spaces(field));
    const std::string first = ascii_lower(fields_.front());
    if (first.size() == 32 && from_hex(first)) line_.id = fields_.front();
    if (!line_.id.empty() || first == "n/a" || (first == "0" && fields_.size() > 1)) fields_.pop_front();
    // Prime95's choice of a transform says nothing of ours.
    if (!fields_.empty() && ascii_lower(fields_.front()).starts_with("fft")) fields_.pop_front();
  }

  std::string_view take(std::string_view name) {
    if (fields_.empty()) throw Error("it ends before {}", name);
    const std::string_view field = fields_.front();
    fields_.pop_front();
    return field;
  }

  double take_real(std::string_view name) { return real_field(take(name), name); }
  u64 take_whole(std::string_view name) { return whole_field(take(name), name); }
  void take_exponent() { line_.number.exponent = mersenne::parse_exponent(take("the exponent")); }
  void take_bits() { line_.trial_bits = take_real("the depth of trial factoring"); }

  void take_number() {
    const std::string_view k = take("k"), b = take("b"), n = take("the exponent"), c = take("c");
    line_.number.is_plus = c == "1" || c == "+1";
    if (real_field(k, "k") != 1 || real_field(b, "b") != 2 || (c != "-1" && !line_.number.is_plus))
      throw Error("quern takes only 1,2,p,-1 and 1,2,p,1, not {:.20},{:.20},{:.20},{:.20}", k, b, printable(n),
                  printable(c));
    line_.number.exponent = mersenne::parse_exponent(n, line_.number.is_plus);
  }

  // The next field is the one that asks for P-1.
  void note_change_after_pm1(std::string_view value) {
    if (fields_.empty() || fields_.front().empty()) return;
    line_.text_after_pm1 = line_.text;
    line_.text_after_pm1.replace(size_t(fields_.front().data() - text_.data()), fields_.front().size(), value);
  }

  void take_prp() {
    line_.kind = WorkKind::prp;
    fields_.size() == 1 ? take_exponent() : take_number();
    if (!fields_.empty()) take_bits();
    note_change_after_pm1("0");
    if (!fields_.empty()) line_.tests_saved = take_real("the tests saved");
    if (const u64 base = fields_.empty() ? 3 : take_whole("the base"); base != 3 && base != 0)
      throw Error("quern tests only with base 3, not {}", base);
    const u64 type = fields_.empty() ? 0 : take_whole("the residue type");
    if (type > 5) throw Error("there is no residue type {}; they go from 1 to 5", type);
    line_.residue_type = type != 0 && type != 5 ? u32(type) : line_.number.factors.empty() ? 1 : 5;
  }

  void take_lucas_lehmer(double tests_saved) {
    line_.kind = WorkKind::lucas_lehmer;
    take_exponent();
    if (!fields_.empty()) take_bits();
    note_change_after_pm1("1");
    if (!fields_.empty() && take_whole("whether P-1 is done") == 0) line_.tests_saved = tests_saved;
  }

  // The old form is p,bits,is_double_check.
  void take_pfactor() {
    line_.kind = WorkKind::pm1;
    const bool is_old = fields_.size() <= 3;
    is_old ? take_exponent() : take_number();
    if (!fields_.empty()) take_bits();
    const double last = fields_.empty() ? 1 : take_real("the tests saved");
    line_.tests_saved = is_old ? (last == 0 ? 2 : 1) : (last == 0 ? 1 : last);
  }

  void take_pminus1() {
    line_.kind = WorkKind::pm1;
    line_.tests_saved = 1;
    take_number();
    line_.b1 = take_whole("B1");
    line_.b2 = take_whole("B2");
    if (!fields_.empty()) take_bits();
    if (!fields_.empty()) take_whole("the start of stage 2");  // starting at B1 covers it
  }

  void take_cert() {
    line_.kind = WorkKind::cert;
    take_number();
    line_.squarings = take_whole("the count of squarings");
    if (line_.squarings == 0 || line_.squarings > line_.number.exponent)
      throw Error("the count of squarings must be from 1 to the exponent, not {}", line_.squarings);
  }

  // The old form has no upper end, and means the usual depth.
  void take_factor() {
    line_.kind = WorkKind::tf;
    const u32 p = line_.number.exponent = mersenne::parse_exponent(take("the exponent"), false, tf::max_exponent);
    const auto take_power = [&](std::string_view name) { return u32(std::min<u64>(take_whole(name), ~u32(0))); };
    line_.low_bits = take_power("the lower power of two");
    line_.high_bits = fields_.empty() ? u32(mersenne::trial_bits_of({p})) : take_power("the upper power of two");
    tf::Range{p, line_.low_bits, line_.high_bits}.check();
  }

  void check_number() const {
    if (line_.number.is_plus && line_.kind != WorkKind::prp) throw Error("quern does only the PRP test on 2^p+1");
    if (line_.kind == WorkKind::lucas_lehmer && !line_.number.factors.empty())
      throw Error("the Lucas-Lehmer test takes no known factors");
    if (line_.kind == WorkKind::prp) check_factors(line_.number);
  }

  std::string_view text_;
  WorkLine line_;
  std::deque<std::string_view> fields_;
};

}  // namespace

bool WorkLine::asks_the_same_as(const WorkLine& other) const {
  return kind == other.kind && number.exponent == other.number.exponent && number.is_plus == other.number.is_plus &&
         number.divisor() == other.number.divisor() && residue_type == other.residue_type &&
         squarings == other.squarings && low_bits == other.low_bits && high_bits == other.high_bits &&
         (kind != WorkKind::pm1 || (b1 == other.b1 && b2 == other.b2));
}

std::optional<WorkLine> parse_work_line(std::string_view text) {
  text = trim_spaces(text);
  // Joining two files leaves a byte order mark in the middle.
  if (text.starts_with("\xef\xbb\xbf")) text = trim_spaces(text.substr(3));
  if (const std::string first = ascii_lower(text.substr(0, 1)); first < "a" || first > "z") return std::nullopt;
  if (text.size() > longest_work_line) throw BadLine("it is longer than {} bytes", longest_work_line);
  try {
    return WorkLineParser(text).parse();
  } catch (const Error& error) {
    throw BadLine("{}", error.what());
  }
}

}  // namespace quern::gimps
