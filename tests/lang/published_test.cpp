// Whole files in C, C++, C# and Java, against those languages' own compilers.
#include <random>

#include "base/lines.h"
#include "base/text.h"
#include "hash/source_hash.h"
#include "lang/by_graph.h"
#include "support/searching.h"

namespace quern::test {
namespace {

// Only ASCII letters change their case in quern, so these have no others.
const Arguments sample_texts = {"", "q", " Maps\\Mill_01 ", "/caf\xc2\xa3 \xe2\x82\xac", "\xf0\x9f\x8c\xbe!"};

// What the program prints for the sample texts.
std::string compiled_output(const Path& file) {
  const std::string language = file.extension(), program = scratch("program.exe");
  const Arguments build = language == ".cs" ? Arguments{"mcs", "-out:" + program, file}
                          : language == ".java"
                              ? Arguments{"javac", "-d", scratch(""), file}
                              : Arguments{"g++", "-std=c++20", "-w", "-fsigned-char", file, "-o", program};
  const Arguments run = language == ".cs"     ? Arguments{"mono", program}
                        : language == ".java" ? Arguments{"java", "-cp", scratch(""), file.stem()}
                                              : Arguments{program};
  const Finished built = Process(build).wait();
  EXPECT_EQ(built.exit_code, 0) << built.err.substr(0, 2000);
  return Process(Arguments{"env", "LC_ALL=C.UTF-8"} + run + sample_texts).wait().out;
}

std::string our_output(const std::string& name, const std::string& source, const std::string& function = "") {
  const hash::Hash& hash = hash::hash_from_source(name, source, function);
  std::string lines;
  for (const std::string& text : sample_texts) {
    lines += to_hex(hash::Expression(hash).reference(text)) + '\n';
    EXPECT_EQ(to_hex(by_graph(hash, text)), lines_of(lines).back()) << name << ' ' << text;
  }
  return lines;
}

// digests.txt has what the compilers' programs print.
std::vector<std::pair<Path, std::string>> published_samples() {
  std::vector<std::pair<Path, std::string>> samples;
  for (std::string line : lines_of(read_text("tests/samples/sources/digests.txt"))) {
    const size_t space = line.find(' ');
    std::ranges::replace(line, ' ', '\n');
    samples.emplace_back("tests/samples/sources/" + line.substr(0, space), line.substr(space + 1) + '\n');
  }
  return samples;
}

TEST(Published, SamplesGiveTheirDigestsUnderAnyFileName) {
  ASSERT_EQ(published_samples().size(), 5);
  for (const auto& [file, digests] : published_samples())
    EXPECT_EQ(our_output("pasted.txt", read_text(file)), digests) << file;
}

TEST(Published, CompilersGiveThoseDigests) {
  if (!is_installed("mcs") || !is_installed("javac")) GTEST_SKIP() << "Mono or Java is not installed";
  for (const auto& [file, digests] : published_samples()) EXPECT_EQ(compiled_output(file), digests) << file;
}

// Sums of mixed types, in which each language's promotions show.
std::string random_method(bool is_java, unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](std::string_view words) {
    return std::string(split(words, ';')[random() % split(words, ';').size()]);
  };
  const auto type = [&] {
    return pick(is_java ? "byte;short;char;int;long" : "byte;sbyte;short;ushort;char;int;uint;uint;long");
  };
  const std::function<std::string(int)> value = [&](int depth) {
    if (depth == 0) return pick("p;q;r;c");
    const std::string a = value(depth - 1),
                      b = random() % 3 == 0
                              ? pick(is_java ? "7;-3;0x80000001;'a';5L;017" : "7;-3;0x80000001;'a';5L;9u;4000000000")
                              : value(depth - 1);
    switch (random() % 7) {
      case 0: return fmt::format("(({})({}))", type(), a);
      case 1: return fmt::format("({} {} (int)({}))", a, pick(is_java ? "<<;>>;>>>" : "<<;>>"), value(depth - 1));
      case 2: return fmt::format("({} {} (({} & 127) + 1))", a, pick("/;%"), value(0));
      case 3: return fmt::format("({}({}))", pick("~;-"), a);
      case 4: return fmt::format("({} {} {} ? 5 : 9) * c", a, pick("<;>=;=="), b);
      default: return fmt::format("({} {} {})", a, pick("+;-;*;^;|"), b);
    }
  };
  const std::array types = {type(), type(), type()};
  std::string body;
  for (size_t k = 0; k < 3; ++k)
    body +=
        fmt::format("{0} = ({1})({0} * 31 + {2}); sum = sum * 131 + {3};\n", "pqr"[k], types[k], value(3), value(3));
  return fmt::format(
      "public static long f{}({} text) {{ long sum = 0; {} p = ({})21; {} q = ({})77; {} r = ({})99;\n{} {{ {} }} "
      "return sum; }}\n",
      seed, is_java ? "String" : "string", types[0], types[0], types[1], types[1], types[2], types[2],
      is_java ? "for (char c : text.toCharArray())" : "foreach (char c in text) unchecked", body);
}

TEST(Published, RandomMethodsAgreeWithMonoAndJava) {
  if (!is_installed("mcs") || !is_installed("javac")) GTEST_SKIP() << "Mono or Java is not installed";
  for (const bool is_java : {false, true}) {
    std::string methods, calls, ours;
    const std::string file = is_java ? "All.java" : "All.cs";
    for (unsigned seed = 0; seed < 150; ++seed) {
      methods += random_method(is_java, seed);
      calls += fmt::format(
          is_java ? fmt::runtime("for (String t : texts) System.out.println(String.format(\"%016x\", f{}(t)));\n")
                  : fmt::runtime("foreach (var t in texts) System.Console.WriteLine(f{}(t).ToString(\"x16\"));\n"),
          seed);
      ours += our_output(file, random_method(is_java, seed));
    }
    const std::vector<std::string> got = lines_of(ours),
                                   expected = lines_of(compiled_output(write_scratch(
                                       file,
                                       fmt::format("public class All {{ {} public static void {}[] texts) {{ {} }} }}",
                                                   methods, is_java ? "main(String" : "Main(string", calls))));
    ASSERT_EQ(got.size(), expected.size());
    for (size_t i = 0; i < got.size(); ++i)
      ASSERT_EQ(got[i], expected[i]) << random_method(is_java, unsigned(i / sample_texts.size()));
  }
}

TEST(Published, ParametersAreKnownByTheirNames) {
  const std::string loop = "for (int i = 0; i < n; ++i) h = h * 33 + s[i];";
  for (const auto& [start, end] : std::initializer_list<std::pair<std::string, std::string>>{
           {"u32 f(u32 crc, const u8* s, int n) { u32 h = crc + 5381;", "return h; }"},
           {"u32 f(const u8* s, const u8* end) { u32 h = 5381, n = end - s;", "return h; }"},
           {"u32 f(s, n, initval) register u8 *s; int n; u32 initval; { u32 h = initval + 5381;", "return h; }"},
           {"void f(const void* key, int n, u32 seed, void* out) { auto s = (const u8*)key; u32 h = 5381;",
            "*(u32*)out = h; }"},
           {"public static int f(byte[] s, int offset, int n) { int h = 5381 + offset;", "return h; }"},
           {"u32 f(const wchar_t* s, u32 h = 5381) { int n = wcslen(s);", "return h; }"}})
    EXPECT_EQ(to_hex(hash::Expression(hash::hash_from_source("f", start + loop + end)).reference("quern_mill")),
              "c02bbe5d")
        << start;
}

TEST(Published, TellsAllMistakesAtOnceAndNamesOtherLanguages) {
  const std::string error = error_of([] {
    hash::hash_from_source(
        "f.c",
        "u32 step(u32 h) { return h * prime; }\nu32 hash(bytes text) {\n  Word w = 1;\n  for (u8 c : txt) {\n"
        "    w += step(c) +;\n    w ^= 1.5;\n  }\n  return step(w) + step(2);\n}\nvoid unused() { nonsense here }");
  });
  EXPECT_EQ(
      error,
      "f.c:1:30: prime is not declared\nf.c:3:3: Word is not a type that quern has\nf.c:4:15: txt is not declared\n"
      "f.c:5:19: expected a name or a value before ;\nf.c:6:10: '1.5' is not an integer of up to 64 bits, or of its "
      "type");
  for (const auto& [language, source] :
       {std::pair("Python", "def h(s):\n    return sum(ord(c) for c in s) # it's short\n"),
        {"Rust", "pub fn h(s: &str) -> u32 { s.len() as u32 }"},
        {"Go", "func H(s string) uint32 { return 1 }"},
        {"JavaScript", "function h(s) { return s.charCodeAt(0); }"}})
    EXPECT_TRUE(mentions(error_of([text = source] { hash::hash_from_source("f", text); }),
                         std::string("looks like ") + language));
}

TEST(Published, AreSearchedCheckedAndChosen) {
  const Arguments java = {"--hash-source", "tests/samples/sources/Mixed.java"},
                  blocks = {"--hash-source", "tests/samples/sources/Blocks.cs"};
  for (const Arguments& own : {java, blocks}) {
    const std::string digest = lines_of(quern(Arguments{"hash", "fig\\7"} + own).out).at(0);
    EXPECT_EQ(quern(Arguments{"find", "--device", "cpu", digest, "f?l?l\\?d"} + own).out, digest + ":fig\\7\n");
    EXPECT_EQ(quern(Arguments{"hash", "--identify", write_scratch("pairs", digest + ",fig\\7\n")} + own).exit_code, 0);
    const Finished wrong =
        quern(Arguments{"hash", "--identify", write_scratch("pairs", digest + ",fig\\7\n" + digest + ",rye\n")} + own);
    EXPECT_EQ(wrong.exit_code, 1);
    EXPECT_TRUE(mentions(wrong.out + wrong.err, "1 of 2\nrye gives"));
  }
  const Path two = write_scratch("two.c", "u8 one(bytes s) { return 1; } u8 two(bytes s) { return 2; }");
  EXPECT_EQ(quern({"hash", "--hash-source", two, "x"}).out +
                quern({"hash", "--hash-source", two, "--hash-function", "one", "x"}).out,
            "02\n01\n");
}

}  // namespace
}  // namespace quern::test
