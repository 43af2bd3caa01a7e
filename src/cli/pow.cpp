#include "cli/attack.h"
#include "cli/commands.h"
#include "cli/pow_command.h"
#include "pow/puzzles.h"

namespace quern::cli {
namespace {

enum class Form { plain, shallenge, stamp, header };

bool has_goal(const PowOptions& pow) { return pow.bits || pow.trailing_bits || pow.prefix || pow.ends; }

Form form_named(const Options& options) {
  const PowOptions& pow = options.pow;
  if (int(pow.user.has_value()) + int(pow.resource.has_value()) + int(pow.header.has_value()) +
          int(!options.operands.empty()) >
      1)
    throw Error("give only one of a pattern, --shallenge, --hashcash and --header");
  return pow.user ? Form::shallenge : pow.resource ? Form::stamp : pow.header ? Form::header : Form::plain;
}

hash::Expression hash_for(Form form, const Options& options) {
  const hash::Expression own =
      form == Form::header ? pow::header_hash() : hash::Expression(form == Form::stamp ? "sha1" : "sha256");
  hash::Expression hash = unsalted_hash_of(options, own);
  if (form != Form::plain && hash.name() != own.name())
    throw Error("this puzzle's hash is {}, so leave -m out", own.name());
  return hash;
}

pow::Difficulty difficulty_for(Form form, const PowOptions& pow, const hash::Expression& hash,
                               std::string_view header) {
  pow::Difficulty difficulty(hash.digest_bytes(), form == Form::header);
  if (pow.bits || pow.resource) difficulty.ask_leading_zeros(pow.bits.value_or(pow::default_stamp_bits));
  if (pow.trailing_bits) difficulty.ask_trailing_zeros(*pow.trailing_bits);
  if (pow.prefix) difficulty.ask_prefix(*pow.prefix);
  if (pow.ends) difficulty.ask_ending(*pow.ends);
  if (form == Form::header && !has_goal(pow)) difficulty.ask_at_most(pow::header_target(header));
  return difficulty;
}

std::string hit_line(const pow::PowHit& hit, Form form, const Options& options) {
  const u32 bits =
      options.pow.trailing_bits && !options.pow.bits ? pow::trailing_zeros(hit.digest) : pow::leading_zeros(hit.digest);
  const std::string text = form == Form::header ? to_hex(hit.candidate) : hit.candidate;
  if (!options.json) return fmt::format("{}\t{}\t{}", bits, to_hex(hit.digest), printable(text));
  Json object = text_event("hit", text, hit.candidate).text("digest", to_hex(hit.digest)).integer("bits", bits);
  return (form == Form::header ? object.integer("nonce", pow::nonce_of(hit.candidate)) : object).str();
}

class HitPrinter final : public PowPresenter {
 public:
  HitPrinter(const pow::PowJob& job, Form form, const Options& options)
      : PowPresenter(job), form_(form), options_(options) {}

 private:
  void announce(const pow::PowHit& hit) override { print(hit_line(hit, form_, options_)); }

  Form form_;
  const Options& options_;
};

Form form_of(const std::string& text, const Options& options) {
  if (options.pow.header || !options.operands.empty())
    throw Error("--check takes one text, and no pattern or --header");
  if (const Form named = form_named(options); named != Form::plain || options.hash || options.hash_source) return named;
  if (text.size() >= 2 * pow::header_bytes && text.find_first_not_of("0123456789abcdefABCDEFx \n") == std::string::npos)
    return Form::header;
  if (pow::parse_stamp(text) || (text.starts_with("1:") && !has_goal(options.pow))) return Form::stamp;
  return has_goal(options.pow) ? Form::plain : Form::shallenge;
}

// A stamp is worth the bits that it claims, or nothing if it has fewer.
std::optional<std::string> stamp_objection(const pow::PowHit& hit, const PowOptions& pow) {
  const std::optional<pow::Stamp> stamp = pow::parse_stamp(hit.candidate);
  if (!stamp) return "a stamp is 1:bits:YYMMDD:resource:extension:random:counter";
  if (pow::leading_zeros(hit.digest) < stamp->bits)
    return fmt::format("the stamp claims {} bits, but has {}", stamp->bits, pow::leading_zeros(hit.digest));
  if (const u64 wanted = pow.bits.value_or(pow.resource ? pow::default_stamp_bits : 0); stamp->bits < wanted)
    return fmt::format("the stamp is worth {} bits, not {}", stamp->bits, wanted);
  if (pow.resource && ascii_lower(*pow.resource) != stamp->resource)
    return "the stamp is for " + printable(stamp->resource);
  return std::nullopt;
}

int check(const std::string& given, const Options& options) {
  const Form form = form_of(std::string(trim_spaces(given)), options);
  const Bytes text = form == Form::header  ? pow::parse_header(given)
                     : form == Form::plain ? from_printable(given)
                                           : Bytes(trim_spaces(given));
  const hash::Expression hash = hash_for(form, options);
  const pow::Difficulty difficulty = difficulty_for(form, options.pow, hash, text);
  const pow::PowHit hit{text, difficulty.shown(hash.reference(text))};

  std::optional<std::string> objection = form == Form::stamp       ? stamp_objection(hit, options.pow)
                                         : form == Form::shallenge ? pow::shallenge_objection(text)
                                                                   : std::nullopt;
  if (const auto& user = options.pow.user;
      !objection && user && !text.starts_with(*user + (user->find('/') == std::string::npos ? "/" : "")))
    objection = "the entry is another user's";
  if (!objection && !difficulty.is_met_by(hit.digest))
    objection = form == Form::header && !has_goal(options.pow) ? "its hash is above its target"
                                                               : "its digest does not meet the goal";
  return report_check(hit_line(hit, form, options), objection, options);
}

pow::Puzzle puzzle_for(Form form, const Options& options, keyspace::AttackSpec spec) {
  const PowOptions& pow = options.pow;
  const hash::Expression hash = hash_for(form, options);
  const Bytes header = pow.header ? pow::parse_header(*pow.header) : "";
  pow::Puzzle puzzle{
      hash, difficulty_for(form, pow, hash, header), nullptr, {.shard = options.shard.value_or(runner::Shard{})}};
  if (form == Form::header) {
    puzzle.space = pow::nonce_space(header);
    puzzle.slice.range = options.range;
    puzzle.keeps_given_order = true;
    return puzzle;
  }
  if (pow.user) spec.patterns = {pow::shallenge_pattern(*pow.user)};
  if (pow.resource)
    spec.patterns = {
        pow::stamp_pattern(*pow.resource, u32(pow.bits.value_or(pow::default_stamp_bits)), std::time(nullptr))};
  puzzle.slice.starts_anywhere = form != Form::plain && !pow.first;
  if (puzzle.slice.starts_anywhere) puzzle.slice.range = options.range;
  puzzle.space = pow.first ? in_stripes(spec.patterns, options.range) : make_space(spec);
  return puzzle;
}

}  // namespace

int run_pow(const Options& options) {
  if (options.pow.check) return check(*options.pow.check, options);
  const Form form = form_named(options);
  if (form == Form::plain && options.operands.empty())
    throw Error("give a pattern, --shallenge USER, --hashcash RESOURCE, --header HEX or --check TEXT");
  if (options.all && options.pow.first) throw Error("give either --first or --all");
  if (form != Form::plain) refuse_sets(options);
  if (form != Form::plain && !options.word_files.empty())
    throw Error("--words is for the ?w of a pattern, and there is none");
  const pow::Wanted wanted = options.all ? pow::Wanted::all : options.pow.first ? pow::Wanted::first : pow::Wanted::any;
  const auto is_saved = [&](const keyspace::Attack& attack) {
    return would_resume(pow::PowJob(puzzle_for(form, options, attack.spec()), wanted), with_fixed_start(options));
  };
  pow::Puzzle puzzle = puzzle_for(
      form, options,
      form == Form::plain ? attack_for(plain_request(options), options, is_saved)->spec() : keyspace::AttackSpec{});
  if ((options.all || options.pow.first) && puzzle.difficulty.is_open())
    throw Error("{} needs a goal: --bits, --trailing-bits, --prefix or --ends", options.all ? "--all" : "--first");
  if (form == Form::plain && puzzle.space->size() == 1 && options.operands[0].find('?') == std::string::npos)
    warn(fmt::format("that is only one candidate; to try it with nonces, write '{:.100}?d?{{1,12}}'",
                     printable(options.operands[0])));
  pow::PowJob job(std::move(puzzle), wanted, options.max_memory);
  HitPrinter presenter(job, form, options);
  return run_pow_job(job, options, presenter);
}

}  // namespace quern::cli
