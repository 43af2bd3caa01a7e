#include "cli/commands.h"
#include "cli/patterns.h"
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

Expression hash_for(Form form, const Options& options) {
  const Expression own = form == Form::header ? header_hash() : Expression(form == Form::stamp ? "sha1" : "sha256");
  Expression hash = unsalted_hash_of(options, own);
  if (form != Form::plain && hash.name() != own.name())
    throw Error("this puzzle's hash is {}, so leave -m out", own.name());
  return hash;
}

Demand demand_for(Form form, const PowOptions& pow, const Expression& hash, std::string_view header) {
  Demand demand(hash.digest_bytes(), form == Form::header);
  if (pow.bits || pow.resource) demand.ask_leading_zeros(pow.bits.value_or(usual_stamp_bits));
  if (pow.trailing_bits) demand.ask_trailing_zeros(*pow.trailing_bits);
  if (pow.prefix) demand.ask_prefix(*pow.prefix);
  if (pow.ends) demand.ask_ending(*pow.ends);
  if (form == Form::header && !has_goal(pow)) demand.ask_at_most(header_target(header));
  return demand;
}

std::string hit_line(const Hit& hit, Form form, const Options& options) {
  const u32 bits =
      options.pow.trailing_bits && !options.pow.bits ? trailing_zeros(hit.digest) : leading_zeros(hit.digest);
  const std::string text = form == Form::header ? to_hex(hit.candidate) : hit.candidate;
  if (!options.json) return fmt::format("{}\t{}\t{}", bits, to_hex(hit.digest), printable(text));
  Json object = text_event("hit", text, hit.candidate).text("digest", to_hex(hit.digest)).integer("bits", bits);
  return (form == Form::header ? object.integer("nonce", nonce_of(hit.candidate)) : object).str();
}

class HitPrinter final : public PowPresenter {
 public:
  HitPrinter(const PowJob& job, Form form, const Options& options)
      : PowPresenter(job), form_(form), options_(options) {}

 private:
  void announce(const Hit& hit) override { print(hit_line(hit, form_, options_)); }

  Form form_;
  const Options& options_;
};

Form form_of(const std::string& text, const Options& options) {
  if (options.pow.header || !options.operands.empty())
    throw Error("--check takes one text, and no pattern or --header");
  if (const Form named = form_named(options); named != Form::plain || options.hash || options.hash_source) return named;
  if (text.size() >= 2 * header_bytes && text.find_first_not_of("0123456789abcdefABCDEFx \n") == std::string::npos)
    return Form::header;
  if (parse_stamp(text) || (text.starts_with("1:") && !has_goal(options.pow))) return Form::stamp;
  return has_goal(options.pow) ? Form::plain : Form::shallenge;
}

// A stamp is worth the bits that it claims, or nothing if it has fewer.
std::optional<std::string> stamp_objection(const Hit& hit, const PowOptions& pow) {
  const std::optional<Stamp> stamp = parse_stamp(hit.candidate);
  if (!stamp) return "a stamp is 1:bits:YYMMDD:resource:extension:random:counter";
  if (leading_zeros(hit.digest) < stamp->bits)
    return fmt::format("the stamp claims {} bits, but has {}", stamp->bits, leading_zeros(hit.digest));
  if (const u64 wanted = pow.bits.value_or(pow.resource ? usual_stamp_bits : 0); stamp->bits < wanted)
    return fmt::format("the stamp is worth {} bits, not {}", stamp->bits, wanted);
  if (pow.resource && ascii_lower(*pow.resource) != stamp->resource)
    return "the stamp is for " + printable(stamp->resource);
  return std::nullopt;
}

int check(const std::string& given, const Options& options) {
  const Form form = form_of(std::string(trim_spaces(given)), options);
  const Bytes text = form == Form::header  ? parse_header(given)
                     : form == Form::plain ? from_printable(given)
                                           : Bytes(trim_spaces(given));
  const Expression hash = hash_for(form, options);
  const Demand demand = demand_for(form, options.pow, hash, text);
  const Hit hit{text, demand.shown(hash.reference(text))};

  std::optional<std::string> objection = form == Form::stamp       ? stamp_objection(hit, options.pow)
                                         : form == Form::shallenge ? shallenge_objection(text)
                                                                   : std::nullopt;
  if (const auto& user = options.pow.user;
      !objection && user && !text.starts_with(*user + (user->find('/') == std::string::npos ? "/" : "")))
    objection = "the entry is another user's";
  if (!objection && !demand.is_met_by(hit.digest))
    objection = form == Form::header && !has_goal(options.pow) ? "its hash is above its target"
                                                               : "its digest does not meet the goal";
  return report_check(hit_line(hit, form, options), objection, options);
}

Puzzle puzzle_for(Form form, const Options& options) {
  const PowOptions& pow = options.pow;
  const Expression hash = hash_for(form, options);
  const Bytes header = pow.header ? parse_header(*pow.header) : "";
  Puzzle puzzle{hash, demand_for(form, pow, hash, header), nullptr, {.shard = options.shard.value_or(Shard{})}};
  if (form == Form::header) {
    puzzle.space = nonce_space(header);
    puzzle.route.range = options.range;
    puzzle.walks_as_given = true;
    return puzzle;
  }
  Recipe recipe = form == Form::plain ? plain_patterns(options) : Recipe{};
  if (pow.user) recipe.patterns = {shallenge_pattern(*pow.user)};
  if (pow.resource)
    recipe.patterns = {stamp_pattern(*pow.resource, u32(pow.bits.value_or(usual_stamp_bits)), std::time(nullptr))};
  puzzle.route.starts_anywhere = form != Form::plain && !pow.first;
  if (puzzle.route.starts_anywhere) puzzle.route.range = options.range;
  puzzle.space = pow.first ? in_stripes(recipe.patterns, options.range) : make_space(recipe);
  return puzzle;
}

}  // namespace

int run_pow(const Options& options) {
  if (options.pow.check) return check(*options.pow.check, options);
  const Form form = form_named(options);
  if (form == Form::plain && options.operands.empty())
    throw Error("give a pattern, --shallenge USER, --hashcash RESOURCE, --header HEX or --check TEXT");
  if (options.all && options.pow.first) throw Error("give either --first or --all");
  Puzzle puzzle = puzzle_for(form, options);
  if ((options.all || options.pow.first) && puzzle.demand.is_open())
    throw Error("{} needs a goal: --bits, --trailing-bits, --prefix or --ends", options.all ? "--all" : "--first");
  if (form == Form::plain && puzzle.space->size() == 1 && options.operands[0].find('?') == std::string::npos)
    warn(fmt::format("that is only one candidate; to try it with nonces, write '{:.100}?d?{{1,12}}'",
                     printable(options.operands[0])));
  PowJob job(std::move(puzzle),
             options.all         ? Wanted::all
             : options.pow.first ? Wanted::first
                                 : Wanted::any,
             options.max_memory);
  HitPrinter presenter(job, form, options);
  return run_pow_job(job, options, presenter);
}

}  // namespace quern::cli
