// Fuzz targets for what is stored. Above each are its settings, a line each, and then the rest of its input.
#pragma once

#include "base/gcrypt.h"
#include "base/text.h"
#include "device/cpu.h"
#include "gimps/work_folder.h"
#include "guess/guess_job.h"
#include "input.h"
#include "ir/interpreter.h"
#include "mersenne/pm1_job.h"
#include "pow/pow_job.h"
#include "pow/puzzles.h"
#include "rainbow/chain_program.h"
#include "rainbow/check.h"
#include "rainbow/draft.h"
#include "rainbow/end_search.h"
#include "runner/progress_store.h"
#include "search/find_job.h"
#include "search/near_job.h"

namespace quern::fuzz {

using namespace device;
using namespace guess;
using namespace hash;
using namespace keyspace;
using namespace pow;
using namespace rainbow;
using namespace runner;
using namespace search;
using namespace targets;

// A work file.
inline void work_lines(Input input) {
  gimps::WorkFile file(input.write("worktodo.txt", input.rest));
  for (gimps::WorkFile::Entry& entry : file.entries()) {
    if (entry.problem) file.comment_out(entry, std::string(*entry.problem), ignore);
    if (!entry.work) continue;
    const gimps::WorkLine line = *entry.work;
    require(file.find(line, false) != nullptr, "a line is lost");
    if (line.kind == gimps::WorkKind::pm1 || line.tests_saved == 0) continue;
    const auto after = read_back([&] { return gimps::parse_work_line(line.text_after_pm1); });
    require(after && after->asks_the_same_as(line) && after->tests_saved == 0, "P-1 changes what a line asks for");
  }
  file.save();
  const bool is_empty = file.has_only_comments();
  require(gimps::WorkFile(input.folder / "worktodo.txt").has_only_comments() == is_empty, "saving changes a file");
  if (is_empty) throw Error("there is no work");
}

inline void run_to_the_end(Job& job, const RunOptions& options) {
  struct : Clock {
    void sleep_until(double) override { Clock::sleep_until(now() + 1e-5); }
  } restless;
  Listener silent;
  const Result result = run_job(job, {{open_cpu(std::nullopt)}}, options, silent, restless);
  if (result.ending == Ending::error) throw Error("{}", result.error);
}

inline std::unique_ptr<Job> small_job(const std::string& kind) {
  const Pattern digits = parse_pattern("?d?{1,3}", {});
  const auto space = std::make_shared<PatternSpace>(std::vector<Pattern>{digits});
  const auto targets = std::make_shared<Targets>(Expression("crc32"), TargetSyntax{});
  targets->add("_______0");
  StringList names;
  names.add("fig_1");
  Puzzle puzzle{Expression("md5"), Difficulty(16),
                kind == "header" ? nonce_space(Bytes(80, 'h')) : in_stripes({digits}, {})};
  puzzle.difficulty.ask_leading_zeros(1);
  if (kind == "find") return std::make_unique<FindJob>(targets, space);
  if (kind == "guess") return std::make_unique<GuessJob>(targets, guess::Knowledge{names, names}, 1000);
  if (kind == "near") return std::make_unique<NearJob>(NearGoal{puzzle.hash, Bytes(16, 'n')}, space);
  if (kind == "pow" || kind == "header") return std::make_unique<PowJob>(puzzle, Wanted::first);
  if (kind == "prp") return std::make_unique<mersenne::PrimeJob>(mersenne::PrimeTest{61});
  if (kind == "ll")
    return std::make_unique<mersenne::PrimeJob>(mersenne::PrimeTest{61, mersenne::TestKind::lucas_lehmer});
  if (kind == "pm1") return std::make_unique<mersenne::Pm1Job>(mersenne::Pm1Request{59, 5, 50});
  throw Error("there is no such job");
}

// What is done; a chain's state, or a search's log of hits. The checksums are made to fit.
inline void resume(Job& job, Input input) {
  const RunOptions options{.jobs_folder = input.folder};
  Checkpoint saved{
      .identity = job_identity(job, options), .size = job.size(), .done = IntervalSet::from_text(input.line())};
  const auto* sweep = dynamic_cast<const Sweep*>(&job);
  if (sweep == nullptr)
    saved.state = input.rest;
  else
    saved.hits.advance(input.rest);
  const std::string id = job_id(saved.identity);
  make_folder(input.folder / id);
  input.write(id + "/checkpoint", encode(saved));
  input.write(id + "/hits", input.rest);
  if (sweep == nullptr) return run_to_the_end(job, options);
  Listener silent;
  ProgressStore(job, options, silent).grow();
  sweep->goal_met();
}

// "file" and a checkpoint without its checksum; or "journal entry" and one; or a kind of job, and what `resume` takes.
inline void checkpoints(Input input) {
  const std::string kind = input.line();
  if (kind == "file") {
    const Checkpoint checkpoint = decode_checkpoint(Bytes(input.rest) + to_hex(checksum(input.rest)) + '\n');
    const Checkpoint again = read_back([&] { return decode_checkpoint(encode(checkpoint)); });
    require(again.done.to_text() == checkpoint.done.to_text() && again.state == checkpoint.state &&
                again.hits == checkpoint.hits && again.invocation.arguments == checkpoint.invocation.arguments,
            "a checkpoint changes when it is saved");
  } else if (kind == "receipt") {
    make_folder(input.folder / "work/.quern");
    input.write("work/.quern/607.receipt", input.rest);
    input.write("work/worktodo.txt", "B1=5,B2=5;Test=607,20,0\n");
    const Path bystander = input.write("work/.other", "");
    gimps::WorkFolder(input.folder / "work", {}).take(0);
    require(std::filesystem::exists(bystander), "a receipt has deleted a file that it cannot name");
  } else {
    resume(*small_job(kind), input);
  }
}

// The input is laid over a sound draft, and so gets behind the checksum in its header.
inline void check_draft(const TableSpec& spec, Input& input) {
  TableDraft(spec, input.folder, false, true).store(0, std::array{u64(0)});
  const std::string name = spec.file_name() + ".draft";
  Bytes bytes =
      read_file(input.folder / name).substr(0, 64) + Bytes(input.rest.substr(std::min<size_t>(2, input.rest.size())));
  if (input.rest.size() >= 2) bytes[u8(input.rest[0]) % 64] ^= input.rest[1];
  input.write(name, bytes);
  TableDraft draft(spec, input.folder, spec.index % 2 != 0, false);
  if (draft.stored_chains().size() == spec.chains) read_back([&] { return draft.finish(0, [] { return false; }); });
}

inline void check_table_file(const std::shared_ptr<const TableFile>& table) {
  const TableSpec& spec = table->spec();
  std::vector<Chain> chains(spec.chains);
  TableFile::Reader(*table).read(0, chains);
  const u64 end = chains[0].end % spec.keyspace->size();
  const auto fits = [&](const Chain& chain) { return chain.end == end && chain.start < spec.keyspace->size(); };
  require(std::ssize(EndSearch({table}, {&end, 1}).next(~0u)) == std::ranges::count_if(chains, fits), "an end is lost");
  if (spec.length < 100) check_table(*table, 1, 0);
  const SortedTable sorted = sort_table(*table, {.perfect = spec.index % 2 != 0, .replaces = true}).value();
  require(read_back([&] { return TableFile(sorted.path, sorted.spec).seems_sorted(); }), "sorting has not sorted");
}

// A table's name; charset.txt; the contents of that table, or of its draft if the name ends in .draft.
inline void tables(Input input) {
  std::string name = input.line();
  const bool is_draft = name.ends_with(".draft");
  if (is_draft) name.resize(name.rfind('.'));
  if (name.find_first_of(std::string_view("/\0", 2)) != name.npos) throw Error("no file has such a name");
  const TableLexicon lexicon{.charsets = input.write("charset.txt", input.line())};
  TableSpec spec = lexicon.spec_of(name);
  require(read_back([&] { return lexicon.spec_of(spec.file_name()).family(); }) == spec.family(), "a name is misread");

  if (input.rest.empty()) {
    const ChainSegment segment{spec.chains % spec.keyspace->size(), spec.first_position(), 2};
    const Words end = interpret(chain_program(*spec.keyspace, Segments::counted),
                                {chain_inputs(segment, 0, 2), chain_launch(*spec.keyspace).table_views(), Words(2)});
    require((u64(end[1]) << 32 | end[0]) == spec.keyspace->end_of(segment), "a kernel's chain is wrong");
  } else if (!is_draft) {
    check_table_file(std::make_shared<TableFile>(input.write(name, input.rest), spec));
  } else if (spec.chains <= std::min<u64>(100, spec.keyspace->size())) {
    spec.part = "0";
    check_draft(spec, input);
  }
}

// A proof file.
inline void proofs(Input input) {
  const auto proof = std::make_shared<mersenne::Proof>(mersenne::read_proof(input.write("proof", input.rest)));
  const Bytes bytes = encode(*proof);
  require(encode(read_back([&] { return mersenne::read_proof(input.write("again", bytes)); })) == bytes,
          "a proof changes when it is saved");
  mersenne::PrimeJob job(mersenne::check_of(proof));
  run_to_the_end(job, {});
  if (!job.verdict()) throw Error("the proof does not hold");
}

}  // namespace quern::fuzz
