#include "api/candidates.h"
#include "api/hash.h"
#include "api/pow_run.h"
#include "base/text.h"
#include "pow/puzzles.h"

namespace quern::detail {
namespace {

enum class Form { plain, shallenge, stamp, header };

bool has_goal(const v1::PowRequest& request) {
  return request.bits || request.trailing_bits || request.prefix || request.ends;
}

Form form_named(const v1::PowRequest& request) {
  const std::array given = {request.shallenge_user.has_value(), request.hashcash_resource.has_value(),
                            request.header.has_value(), has_patterns(request.search)};
  if (std::ranges::count(given, true) > 1)
    throw Error("give only one of a pattern, --shallenge, --hashcash and --header");
  return given[0] ? Form::shallenge : given[1] ? Form::stamp : given[2] ? Form::header : Form::plain;
}

Form form_of(std::string_view text, const v1::PowRequest& request) {
  if (request.header || has_patterns(request.search)) throw Error("--check takes one text, and no pattern or --header");
  if (const Form named = form_named(request); named != Form::plain || request.hash) return named;
  if (text.size() >= 2 * pow::header_bytes && text.find_first_not_of("0123456789abcdefABCDEFx \n") == std::string::npos)
    return Form::header;
  if (pow::parse_stamp(text) || (text.starts_with("1:") && !has_goal(request))) return Form::stamp;
  return has_goal(request) ? Form::plain : Form::shallenge;
}

hash::Expression hash_for(Form form, const v1::PowRequest& request) {
  hash::Expression own =
      form == Form::header ? pow::header_hash() : hash::Expression(form == Form::stamp ? "sha1" : "sha256");
  if (!request.hash) return own;
  if (form != Form::plain && request.hash->name() != own.name())
    throw Error("this puzzle's hash is {}, so leave -m out", own.name());
  return without_salt(*request.hash);
}

pow::Difficulty difficulty_for(Form form, const v1::PowRequest& request, const hash::Expression& hash,
                               std::string_view header) {
  pow::Difficulty difficulty(hash.digest_bytes(), form == Form::header);
  if (request.bits || request.hashcash_resource)
    difficulty.ask_leading_zeros(request.bits.value_or(pow::default_stamp_bits));
  if (request.trailing_bits) difficulty.ask_trailing_zeros(*request.trailing_bits);
  if (request.prefix) difficulty.ask_prefix(*request.prefix);
  if (request.ends) difficulty.ask_ending(*request.ends);
  if (form == Form::header && !has_goal(request)) difficulty.ask_at_most(pow::header_target(header));
  return difficulty;
}

v1::Hit pow_hit(const pow::PowHit& hit, const v1::PowRequest& request) {
  return {.text = hit.candidate,
          .digest = to_hex(hit.digest),
          .bits = request.trailing_bits && !request.bits ? pow::trailing_zeros(hit.digest)
                                                         : pow::leading_zeros(hit.digest)};
}

// A stamp is worth the bits that it claims, or nothing if it has fewer.
std::optional<std::string> stamp_objection(const pow::PowHit& hit, const v1::PowRequest& request) {
  const std::optional<pow::Stamp> stamp = pow::parse_stamp(hit.candidate);
  const std::optional<std::string>& resource = request.hashcash_resource;
  if (!stamp) return "a stamp is 1:bits:YYMMDD:resource:extension:random:counter";
  if (pow::leading_zeros(hit.digest) < stamp->bits)
    return fmt::format("the stamp claims {} bits, but has {}", stamp->bits, pow::leading_zeros(hit.digest));
  if (const u64 wanted = request.bits.value_or(resource ? pow::default_stamp_bits : 0); stamp->bits < wanted)
    return fmt::format("the stamp is worth {} bits, not {}", stamp->bits, wanted);
  if (resource && ascii_lower(*resource) != stamp->resource) return "the stamp is for " + printable(stamp->resource);
  return std::nullopt;
}

v1::PowVerdict check_text(const v1::PowRequest& request, std::string_view given) {
  const Form form = form_of(trim_spaces(given), request);
  const Bytes text = form == Form::header  ? pow::parse_header(given)
                     : form == Form::plain ? from_printable(given)
                                           : Bytes(trim_spaces(given));
  const hash::Expression hash = hash_for(form, request);
  const pow::Difficulty difficulty = difficulty_for(form, request, hash, text);
  const pow::PowHit hit{text, difficulty.shown(hash.reference(text))};

  std::optional<std::string> objection = form == Form::stamp       ? stamp_objection(hit, request)
                                         : form == Form::shallenge ? pow::shallenge_objection(text)
                                                                   : std::nullopt;
  if (const auto& user = request.shallenge_user;
      !objection && user && !text.starts_with(*user + (user->find('/') == std::string::npos ? "/" : "")))
    objection = "the entry is another user's";
  if (!objection && !difficulty.is_met_by(hit.digest))
    objection = form == Form::header && !has_goal(request) ? "its hash is above its target"
                                                           : "its digest does not meet the goal";
  return {{pow_hit(hit, request), objection}, form == Form::header};
}

pow::Puzzle puzzle_for(Form form, const v1::PowRequest& request, keyspace::AttackSpec spec, const PublicRun& run) {
  const keyspace::Range range = range_of(request.search.skip, request.search.limit);
  const hash::Expression hash = hash_for(form, request);
  const Bytes header = request.header ? pow::parse_header(*request.header) : "";
  pow::Puzzle puzzle{hash, difficulty_for(form, request, hash, header), nullptr, {.shard = run.shard()}};
  if (form == Form::header) {
    puzzle.space = pow::nonce_space(header);
    puzzle.slice.range = range;
    puzzle.keeps_given_order = true;
    return puzzle;
  }
  if (request.shallenge_user) spec.patterns = {pow::shallenge_pattern(*request.shallenge_user)};
  if (const auto& resource = request.hashcash_resource)
    spec.patterns = {pow::stamp_pattern(*resource, request.bits.value_or(pow::default_stamp_bits), std::time(nullptr))};
  puzzle.slice.starts_anywhere = form != Form::plain && !request.first;
  if (puzzle.slice.starts_anywhere) puzzle.slice.range = range;
  puzzle.space = request.first ? in_stripes(spec.patterns, range) : make_space(spec);
  return puzzle;
}

pow::PowJob pow_job(const v1::PowRequest& request, PublicRun& run, v1::Skipped& skipped) {
  const Form form = form_named(request);
  const v1::Search& search = request.search;
  if (search.all && request.first) throw Error("give either --first or --all");
  if (request.first && !search.rule_files.empty()) throw Error("the first answer cannot be found under rules");
  const pow::Wanted wanted = search.all ? pow::Wanted::all : request.first ? pow::Wanted::first : pow::Wanted::any;
  fix_start(range_of(search.skip, search.limit), run);
  keyspace::AttackSpec spec;
  if (form == Form::plain) {
    keyspace::AttackRequest candidates = request_of(search, run);
    candidates.is_plain |= request.first;
    const auto attack = open_candidates(candidates, run, [&](const keyspace::Attack& one) {
      return run.would_resume(pow::PowJob(puzzle_for(form, request, one.spec(), run), wanted));
    });
    add_skipped(*attack, skipped);
    spec = attack->spec();
  } else {
    refuse_pattern_options(search);
    if (!search.word_files.empty()) throw Error("--words is for the ?w of a pattern, and there is none");
  }
  pow::Puzzle puzzle = puzzle_for(form, request, spec, run);
  if (wanted != pow::Wanted::any && puzzle.difficulty.is_open())
    throw Error("{} needs a goal: --bits, --trailing-bits, --prefix or --ends", search.all ? "--all" : "--first");
  return {std::move(puzzle), wanted, run.options().max_memory};
}

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

PowOutcome proof_of_work(const PowRequest& request, const RunOptions& options) {
  PowOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  run.guard([&] {
    pow::PowJob job = detail::pow_job(request, run, outcome.skipped);
    const auto describe = [&](const pow::PowHit& hit) { return detail::pow_hit(hit, request); };
    run_pow_job(job, request.search.devices, run, outcome, describe,
                [&](const pow::PowHit& hit) { report(describe(hit), request.search, outcome, run); });
  });
  return outcome;
}

SearchOutcome lowest(const Hash& hash, const Search& search, const RunOptions& options) {
  if (search.all) throw Error("Search::all is only for find, and for a PowRequest with a goal");
  return proof_of_work({hash, search}, options);
}

PowVerdict check_proof_of_work(const PowRequest& request, std::string_view text) {
  return detail::at_boundary([&] { return detail::check_text(request, text); });
}

}  // namespace quern::v1
