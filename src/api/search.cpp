#include <algorithm>

#include "api/public_run.h"
#include "base/executor.h"
#include "base/text.h"
#include "hash/source_hash.h"
#include "keyspace/held_lists.h"
#include "keyspace/ruled_space.h"
#include "keyspace/word_file.h"
#include "pow/pow_job.h"
#include "runner/open_devices.h"
#include "search/find_job.h"
#include "search/near_job.h"

namespace quern::detail {

struct ParsedHash : hash::Expression {
  using hash::Expression::Expression;
};

namespace {

const hash::Expression& without_salt(const v1::Hash& hash) {
  const hash::Expression& expression = inner(hash);
  if (expression.needs_salt())
    throw Error("{} needs a salt, which only targets have; put one into the hash, as in md5(x + \"pepper\")",
                expression.name());
  return expression;
}

std::shared_ptr<keyspace::WordList> count_words(const Path& path, const Warn& warn) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    throw Error("there is no word file {}", printable(path.string()));
  const auto list = std::make_shared<keyspace::WordFile>(keyspace::WordSource{std::filesystem::absolute(path)});
  if (list->size() == 0) throw Error("{} has no words; it should have one a line", name_of(path));
  if (const keyspace::Skipped skipped = list->skipped(); skipped.lines != 0)
    warn(fmt::format("{}: {} lines are too long and are skipped; the first is line {}", name_of(path), skipped.lines,
                     skipped.first_line));
  return list;
}

keyspace::AttackSpec spec_of(const v1::Search& search, const Warn& warn) {
  if (search.patterns.empty() && search.word_files.empty()) throw Error("a Search needs patterns or word files");
  keyspace::Alphabets alphabets;
  if (search.sets.size() > alphabets.custom_sets.size()) throw Error("a Search may have 8 sets");
  for (size_t k = 0; k < search.sets.size(); ++k) alphabets.custom_sets[k] = parse_set(search.sets[k], alphabets);
  for (const Path& path : search.word_files) alphabets.word_lists.push_back({nullptr, 1, 1, count_words(path, warn)});

  keyspace::AttackSpec spec;
  for (const std::string& text : search.patterns) spec.patterns.push_back(parse_pattern(text, alphabets));
  for (size_t k = 0; const keyspace::Element& words : alphabets.word_lists) {
    if (search.patterns.empty()) spec.patterns.push_back({words});
    const auto draws_on_it = [&](const keyspace::Pattern& one) {
      return std::ranges::count(one, words.list, &keyspace::Element::list) != 0;
    };
    if (std::ranges::none_of(spec.patterns, draws_on_it))
      throw Error("no ?w in the patterns draws on {}", name_of(search.word_files[k]));
    ++k;
  }
  hold_other_lists(spec.patterns);
  if (!search.rule_files.empty()) spec.rules = std::make_shared<keyspace::RuleSet>(search.rule_files, warn);
  return spec;
}

// Runs a search, of any goal.
class Searcher {
 public:
  Searcher(const v1::Search& search, const v1::RunOptions& options) : search_(search), run_(options) {}

  // `work` is given the space, makes its job and calls `run`.
  v1::SearchOutcome with_space(const std::function<void(std::shared_ptr<keyspace::Space>)>& work) {
    run_.guard([&] { work(make_space(spec_of(search_, [&](const std::string& text) { run_.on_warning(text); }))); });
    return {std::move(run_.outcome), std::move(hits_)};
  }

  template <class Hit, class Base, class Describe>
  void run(runner::SweepOf<Hit, Base>& job, Describe describe) {
    job.deliver_to([&](std::span<const Hit> hits) {
      for (const Hit& hit : hits) {
        describe(hits_.emplace_back(v1::Hit{hit.candidate, to_hex(hit.digest)}), hit);
        if (search_.on_hit) run_.call([&] { search_.on_hit(hits_.back()); });
      }
    });
    run_.run(job, runner::open_devices(search_.devices, [&](const std::string& text) { run_.on_warning(text); }));
  }

 private:
  Executor executor_;
  const v1::Search& search_;
  PublicRun run_;
  std::vector<v1::Hit> hits_;
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

Hash::Hash(std::string_view name)
    : inner_(detail::at_boundary([&] { return std::make_shared<detail::ParsedHash>(name); })) {}

Hash Hash::from_source(std::string_view source, const std::string& file_name) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  return detail::at_boundary([&] {
    return detail::Access::wrap<Hash>(std::make_shared<detail::ParsedHash>(hash::hash_from_source(file_name, source)));
  });
}

std::string Hash::name() const { return inner_->name(); }

std::string Hash::digest(std::string_view text) const {
  return detail::at_boundary([&] { return to_hex(detail::without_salt(*this).reference(text)); });
}

SearchOutcome find(const Hash& hash, const std::vector<std::string>& targets, const Search& search,
                   const RunOptions& options) {
  if (targets.empty()) detail::refuse("find needs at least one target");
  const auto distinct = std::make_shared<targets::Targets>(detail::inner(hash), targets::TargetSyntax());
  std::vector<size_t> first_index;
  for (size_t index = 0; index < targets.size(); ++index) {
    try {
      distinct->add(targets[index]);
    } catch (const quern::Error& error) {
      detail::refuse("target {}, '{:.130}': {}", index, printable(targets[index]), error.what());
    }
    first_index.resize(distinct->size(), index);
  }
  detail::Searcher searcher(search, options);
  return searcher.with_space([&](std::shared_ptr<keyspace::Space> space) {
    search::FindJob job(distinct, std::move(space), search.all);
    job.use_mitm();
    searcher.run(job, [&](Hit& hit, const targets::FindHit& found) { hit.target = first_index[found.target]; });
  });
}

SearchOutcome nearest(const Hash& hash, std::string_view target, const Search& search, const RunOptions& options) {
  if (search.all) detail::refuse("Search::all is only for find");
  detail::Searcher searcher(search, options);
  return searcher.with_space([&](std::shared_ptr<keyspace::Space> space) {
    const hash::Expression& expression = detail::without_salt(hash);
    search::NearJob job({expression, targets::parse_digest(target, expression)}, std::move(space));
    searcher.run(job, [](Hit& hit, const search::NearHit& found) { hit.distance = found.distance; });
  });
}

SearchOutcome lowest(const Hash& hash, const Search& search, const RunOptions& options) {
  if (search.all) detail::refuse("Search::all is only for find");
  detail::Searcher searcher(search, options);
  return searcher.with_space([&](std::shared_ptr<keyspace::Space> space) {
    const hash::Expression& expression = detail::without_salt(hash);
    pow::PowJob job({expression, pow::Difficulty(expression.digest_bytes()), std::move(space)}, pow::Wanted::any);
    searcher.run(job, [](Hit&, const pow::PowHit&) {});
  });
}

}  // namespace quern::v1
