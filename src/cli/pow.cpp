// `pow` and `git`.
#include "base/text.h"
#include "cli/long_command.h"
#include "cli/search_options.h"

namespace quern::cli {
namespace {

template <class Own>
Summary summarize_pow(const Own& outcome) {
  Summary summary;
  add_skipped(summary.keys.number("expected_seconds", outcome.expected_seconds), outcome.skipped);
  const std::string wait = describe_seconds(outcome.expected_seconds);
  if (outcome.has_goal) summary.goal = "a hit every ~" + wait;
  if (outcome.has_goal || !outcome.best) return summary;
  summary.goal = fmt::format("best {} bits, next in ~{}", outcome.best->bits, wait);
  summary.keys.integer("best", outcome.best->bits).text("best_text", outcome.best->text);
  return summary;
}

int exit_code_of_pow(const PowOutcome& outcome, bool has_hit) {
  if (has_hit || (!outcome.has_goal && outcome.ending == Ending::time)) return exit_ok;
  return outcome.ending == Ending::time ? exit_time : exit_no;
}

class PowCommand final : public LongCommand {
  Options options() override {
    Search& search = request_.search;
    const auto bits = integer_in<unsigned>(0, 65536);
    return Options{
               {"", "--shallenge", "USER", "the lowest SHA-256 of USER/nonce", store(request_.shallenge_user)},
               {"", "--hashcash", "RESOURCE", "mint a stamp, of 20 bits by default", store(request_.hashcash_resource)},
               {"", "--header", "HEX", "find the nonce of an 80-byte block header", store(request_.header)},
               {"", "--check", "TEXT", "check an entry, stamp or header, or any text against a goal", store(checked_)},
               {"", "--bits", "N", "goal: this many zero bits at the start", store(request_.bits, bits)},
               {"", "--trailing-bits", "N", "goal: this many zero bits at the end",
                store(request_.trailing_bits, bits)},
               {"", "--prefix", "HEX", "goal: these digits at the start; _ is any", store(request_.prefix)},
               {"", "--ends", "HEX", "goal: these digits at the end", store(request_.ends)},
               {"", "--first", "", "give the earliest answer in the public order", set(request_.first)}} +
           all_options(search.all) + hash_.options() + pattern_options(search) +
           range_options(search.skip, search.limit) + seed_options() + shard_options() + mpi_options() + work_options();
  }

  std::string line_of(const Hit& hit, bool is_header) const {
    const std::string text = is_header ? to_hex(hit.text) : hit.text;
    if (!json_) return fmt::format("{}\t{}\t{}", hit.bits, hit.digest, printable(text));
    Json object = text_event("hit", text, hit.text).text("digest", hit.digest).integer("bits", hit.bits);
    return (is_header ? object.integer("nonce", from_little_endian(hit.text).back()) : object).str();
  }

  int run() override {
    Search& search = request_.search;
    request_.hash = hash_.get();
    search.attack->operands = operands();
    search.attack->only_patterns = true;
    if (checked_) {
      const PowVerdict verdict = check_proof_of_work(request_, *checked_);
      return report_check(line_of(verdict.hit, verdict.is_header), verdict.objection);
    }
    if (operands().empty() && !request_.shallenge_user && !request_.hashcash_resource && !request_.header)
      throw Error("give a pattern, --shallenge USER, --hashcash RESOURCE, --header HEX or --check TEXT");
    if (operands().size() == 1 && operands()[0].find('?') == std::string::npos && !operands()[0].ends_with(".hcmask"))
      warn(fmt::format("that is only one candidate; to try it with nonces, write '{:.100}?d?{{1,12}}'",
                       printable(operands()[0])));
    bool has_hit = false;
    search.devices = devices_;
    search.collects_hits = false;
    search.on_hit = [&](const Hit& hit) {
      has_hit = true;
      print(line_of(hit, request_.header.has_value()));
    };
    request_.events = events(summarize_pow<PowOutcome>);
    return run_long([&] {
      const PowOutcome outcome = proof_of_work(request_, run_);
      return exit_code_of_pow(outcome, has_hit);
    });
  }

  HashChoice hash_;
  PowRequest request_;
  std::optional<std::string> checked_;
};

class GitCommand final : public LongCommand {
  Options options() override {
    return Options{{"-C", "--directory", "DIR", "the repository, or a folder in it (.)",
                    [this](Value value) { request_.repository /= value; }},
                   {"", "--ref", "NAME", "the branch whose commit gets the id (HEAD)", store(request_.ref)},
                   {"", "--dry-run", "", "print the id, and change nothing", set(request_.dry_run)}} +
           range_options(request_.skip, request_.limit) + seed_options() + shard_options() + mpi_options() +
           work_options();
  }

  int run() override {
    request_.prefix = operands()[0];
    request_.devices = devices_;
    request_.events = events<CommitOutcome>(summarize_pow, [this](const CommitOutcome& outcome) {
      for (const Hit& hit : outcome.hits)
        print(json_ ? text_event("hit", hit.digest, hit.text)
                          .text("digest", hit.digest)
                          .text("previous", outcome.previous_id)
                          .str()
                    : hit.digest);
    });
    return run_long([&] {
      const CommitOutcome outcome = vanity_commit(request_, run_);
      return exit_code_of_pow(outcome, !outcome.hits.empty());
    });
  }

  CommitRequest request_;
};

}  // namespace

const CommandEntry pow_entry{"pow",
                             "(PATTERN... | --shallenge USER | --hashcash RESOURCE | --header HEX | --check TEXT)",
                             "Do a proof of work, or find the lowest digest (SHA-256 by default).",
                             "quern pow 'fig?d?{0,9}' --bits 20 --first",
                             0,
                             any_number,
                             make<PowCommand>};

const CommandEntry git_entry{"git",
                             "PREFIX",
                             "Give a commit an id with this prefix, and change nothing that a person sees.",
                             "quern git c0ffee --dry-run",
                             1,
                             1,
                             make<GitCommand>};

}  // namespace quern::cli
