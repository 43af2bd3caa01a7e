// Finds every name of some length that has a given digest, under a hash of our own.
#include <algorithm>
#include <bit>
#include <cmath>

#include "example.h"

namespace {

// quern compiles this for each device. It could as well come from a decompiler.
constexpr const char* source = R"(
u32 hash(bytes text) {
  u32 h = 0x2545f491;
  for (u8 c : text) h = rotl(h ^ c, 13) * 0x9e3779b1 + (h >> 7);
  return h ^ h >> 15;
})";

// The reference: the same hash in C++, which tries each ending of `name` from `at` on.
std::uint32_t step(std::uint32_t h, std::uint32_t c) { return std::rotl(h ^ c, 13) * 0x9e3779b1 + (h >> 7); }
std::uint32_t finish(std::uint32_t h) { return h ^ h >> 15; }

std::uint32_t state_after(std::string_view text) {
  std::uint32_t h = 0x2545f491;
  for (const unsigned char c : text) h = step(h, c);
  return h;
}

void try_endings(std::string& name, std::size_t at, std::uint32_t h, std::uint32_t target,
                 std::vector<std::string>& hits) {
  for (unsigned char c = 'a'; c <= 'z'; ++c) {
    name[at] = char(c);
    if (at + 1 < name.size())
      try_endings(name, at + 1, step(h, c), target, hits);
    else if (finish(step(h, c)) == target)
      hits.push_back(name);
  }
}

void search(const Arguments& arguments) {
  const std::size_t length = arguments.number(0, 6, 1, 10);
  std::string secret = std::string("millstones").substr(0, length);
  const quern::Hash hash = quern::Hash::from_source(source);

  quern::SearchOutcome outcome;
  const double seconds = seconds_of([&] {
    const std::string pattern = "?l?{" + std::to_string(length) + "}";
    outcome =
        quern::find(hash, {hash.digest(secret)}, {.patterns = {pattern}, .devices = arguments.text(1), .all = true},
                    {.stop_on_signals = true});
  });
  std::printf("%zu names have the digest %s of '%s'\n", outcome.hits.size(), hash.digest(secret).c_str(),
              secret.c_str());
  report("quern, with opening and compiling", seconds, double(outcome.progress.done), "G names/s");
  report("quern, the search alone", outcome.progress.seconds, double(outcome.progress.done), "G names/s");

  // One core has time only for the last six letters.
  const std::string start = secret.substr(0, length - std::min<std::size_t>(length, 6));
  const std::uint32_t target = finish(state_after(secret));
  std::vector<std::string> expected, found;
  report("one CPU core, on up to six letters",
         seconds_of([&] { try_endings(secret, start.size(), state_after(start), target, expected); }),
         std::pow(26, double(length - start.size())), "G names/s");
  for (const quern::Hit& hit : outcome.hits) {
    expect(finish(state_after(hit.text)) == target, "the hit " + hit.text);
    if (hit.text.starts_with(start)) found.push_back(hit.text);
  }
  std::ranges::sort(found);
  expect(found == expected, "the list of hits");
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "own_hash [LETTERS [DEVICE]]", search); }
