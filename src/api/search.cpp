#include <algorithm>

#include "api/public_run.h"
#include "base/executor.h"
#include "base/text.h"
#include "hash/source_hash.h"
#include "keyspace/attack.h"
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

keyspace::AttackRequest request_of(const v1::Search& search) {
  if (search.patterns.empty() && search.word_files.empty()) throw Error("a Search needs patterns or word files");
  keyspace::AttackRequest request{
      .mode = 0, .patterns = search.patterns, .sets_may_name_files = false, .rule_files = search.rule_files};
  if (search.sets.size() > request.sets.size()) throw Error("a Search may have 8 sets");
  std::ranges::copy(search.sets, request.sets.begin());
  for (const Path& path : search.word_files) request.word_files.push_back(std::filesystem::absolute(path));
  return request;
}

// Runs a search, of any goal.
class Searcher {
 public:
  Searcher(const v1::Search& search, const v1::RunOptions& options) : search_(search), run_(options) {}

  // `work` is given the space, makes its job and calls `run`.
  v1::SearchOutcome with_space(const std::function<void(std::shared_ptr<keyspace::Space>)>& work) {
    run_.guard([&] {
      work(keyspace::Attack(request_of(search_), [&](const std::string& text) { run_.on_warning(text); }).space());
    });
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
