// The language for hash functions, against g++ on the same text, and the hashes that are written in it.
#include <random>

#include "base/lines.h"
#include "base/text.h"
#include "hash/source_hash.h"
#include "ir/interpreter.h"
#include "search/selftest.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace ir;
using namespace search;

// Random functions that mean the same in C++ with -fwrapv: no shift is too far, and no division traps.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::string whole() {
    std::string text =
        fmt::format("const {} table[8] = {{{}, {}, {}, {}}};\n", type(), literal(), literal(), literal(), literal());
    text += function("helper", fmt::format("{} a, {} b", type(), type()), {"a", "b"});
    has_helper_ = true;
    return text + function("hash", "bytes text", {});
  }

 private:
  std::string pick(std::string_view words) {
    const auto all = split(words, ';');
    return std::string(all[random_() % all.size()]);
  }
  std::string type() {
    return pick("u8;i8;char;u16;short;u32;int;unsigned;u64;long long;uint32_t;unsigned char;size_t");
  }
  std::string literal() {
    return pick("0;1;7;33;'a';'\\n';127;255u;0x80000000;4294967295;65599;0x100000001b3;10ull;017;-3");
  }
  std::string variable() { return names_[random_() % names_.size()]; }

  std::string value(int depth) {
    if (depth <= 0) return random_() % 4 == 0 ? "(" + literal() + ")" : variable();
    const std::string a = value(depth - 1), b = value(depth - 1 - int(random_() % 2));
    switch (random_() % 14) {
      case 0: return fmt::format("({})({})", type(), a);
      case 1: return fmt::format("(({}) {} (({}) & 31))", a, pick("<<;>>"), b);
      case 2:
        return fmt::format("(({}) {} {})", a, pick("/;%"),
                           random_() % 3 == 0 ? "((" + b + " & 0x7f) + 1)" : pick("7;-10;37u;1000003ull;16"));
      case 3: return fmt::format("({} ? {} : {})", value(1), a, b);
      case 4: return fmt::format("{}({})", pick("~;-;!"), a);
      case 5: return fmt::format("table[({}) & 7]", a);
      case 6: return fmt::format("rotl(({})({}), ({}) & 63)", pick("u8;u16;u32;u64"), a, b);
      case 7: return has_helper_ ? fmt::format("helper({}, {})", a, b) : a;
      case 8: return has_helper_ ? fmt::format("text[({}) & 15]", a) : b;
      case 9: return fmt::format("({} {} {})", a, pick("<;>;<=;>=;==;!=;&&;||"), b);
      default: return fmt::format("{} {} {}", a, pick("+;-;*;^;+;^;|;&"), b);
    }
  }

  std::string statements(int depth, bool in_loop) {
    std::string text;
    for (size_t count = 1 + random_() % 3; count > 0; --count) text += statement(depth, in_loop) + "\n";
    return text;
  }

  std::string statement(int depth, bool in_loop) {
    const std::string changed = pick("p;q;r");
    switch (random_() % (depth <= 0 ? 4 : 10)) {
      case 0: return fmt::format("{} ^= {}{};", changed == "p" ? "q" : "p", changed, pick("++;--"));
      case 1:
        return fmt::format("if ((({}) & 7) == 1) {};", value(1),
                           in_loop ? pick("break;continue") : "return p * 3 + q - r");
      case 4:
        return fmt::format("if ({}) {{ {} }} else {{ {} }}", value(2), statements(depth - 1, in_loop),
                           statements(depth - 1, in_loop));
      case 5:
        return fmt::format("switch (({}) & 3) {{ case 2: {{ {} }} default: {{ {} }} break; case 0: {{ {} }} }}",
                           value(1), statement(0, in_loop), statement(0, in_loop), statement(depth - 1, in_loop));
      case 6:
        return fmt::format("{{ int n = 0; do {{ {} }} while (++n < 3 && ({})); }}", statement(depth - 1, true),
                           value(1));
      case 7:
      case 8:
      case 9: return has_helper_ ? loop(depth) : "";
      default: return fmt::format("{} {} {};", changed, pick("+=;^=;-=;+=;="), value(3));
    }
  }

  std::string loop(int depth) {
    const std::string name = fmt::format("c{}", depth);
    const std::string head = random_() % 2 == 0
                                 ? fmt::format("for ({} {} : text)", pick("u8;char;auto;u32"), name)
                                 : fmt::format("for (size_t {0} = 0; {0} + 1 < text.size(); {0} += 2)", name);
    names_.push_back(name);
    const std::string body = statements(depth - 1, true);
    names_.pop_back();
    return fmt::format("{} {{ p = p * 31 + {}; {} }}", head, name, body);
  }

  std::string function(std::string_view name, const std::string& parameters, const std::vector<std::string>& given) {
    names_ = given;
    names_.insert(names_.end(), {"p", "q", "r"});
    const std::string start = fmt::format("{} {}({}) {{\n{} p = 21; {} q = 77; {} r = 0x5bd1e995;\n",
                                          has_helper_ ? pick("u8;short;u32;u64;u64") : type(), name, parameters,
                                          pick("u32;u64;int"), type(), type());
    const std::string body = statements(2, false) + (has_helper_ ? loop(2) : "");
    return start + body + "return p + q * 5 + r;\n}\n";
  }

  std::mt19937 random_;
  std::vector<std::string> names_;
  bool has_helper_ = false;
};

constexpr std::string_view cpp_prelude = R"(
#include <bit>
#include <cstdint>
#include <cstdio>
#include <string_view>
using std::rotl; using u8 = uint8_t; using i8 = int8_t; using u16 = uint16_t; using u32 = uint32_t; using u64 = uint64_t;
struct bytes {
  std::string_view s;
  size_t size() const { return s.size(); }
  u8 operator[](size_t i) const { return i < size() ? s[i] : 0; }
  const u8* begin() const { return (const u8*)s.data(); }
  const u8* end() const { return begin() + size(); }
};
template <class T> void show(T value) { printf("%0*llx\n", int(2 * sizeof value), (unsigned long long)value & ~0ull >> (64 - 8 * sizeof value)); }
)";

TEST(Language, RandomFunctionsAgreeWithTheCompiler) {
  if (!is_installed("g++")) GTEST_SKIP() << "g++ is not installed";
  const std::vector<std::string> texts = {"", "q", "quern_mill", "\xe9t\xe9 \x80\xff"};
  std::string cpp(cpp_prelude), calls, ours;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const std::string source = Writer(seed).whole();
    cpp += fmt::format("namespace n{} {{ {} }}\n", seed, source);
    calls += fmt::format("for (int i = 1; i < count; ++i) show(n{}::hash({{texts[i]}}));\n", seed);
    const Hash& hash = hash_from_source("random", source);
    for (const std::string& text : texts) {
      ours += to_hex(hash.reference(text, 0)) + "\n";
      ASSERT_EQ(to_hex(by_graph(hash, text)), to_hex(hash.reference(text, 0))) << source;
    }
  }
  const Path file = write_scratch("all.cpp", cpp + "int main(int count, char** texts) {\n" + calls + "}\n");
  const Finished built =
      Process({"g++", "-std=c++20", "-w", "-Wno-narrowing", "-fwrapv", "-fsigned-char", file, "-o", scratch("all")})
          .wait();
  ASSERT_EQ(built.exit_code, 0) << built.err.substr(0, 2000);
  const std::vector<std::string> expected = lines_of(Process(Arguments{scratch("all")} + texts).wait().out),
                                 got = lines_of(ours);
  ASSERT_EQ(got.size(), expected.size());
  for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], expected[i]) << Writer(unsigned(i / texts.size())).whole();
}

TEST_P(EveryBackend, RunsFunctionsFromSource) {
  const bool is_slow = compiles_slowly() || GetParam() == "neon" || GetParam() == "interpreter";
  for (unsigned seed = 0; seed < (is_slow ? 2 : 20); ++seed) {
    const Expression hash(hash_from_source("random", Writer(seed).whole()));
    EXPECT_NO_THROW(check_lengths(*device, hash, seed % 2 == 0 ? KernelKind::general : KernelKind::special,
                                  std::array<size_t, 1>{5}))
        << seed;
  }
  if (GetParam() == "opencl") return;
  for (const Hash& hash : name_hashes()) {
    if (is_slow && hash.name.ends_with("-signed") && hash.name != "joaat-signed") continue;
    const std::vector<size_t> lengths = is_slow ? std::vector<size_t>{13} : std::vector<size_t>{0, 3, 4, 15, 33, 56};
    EXPECT_NO_THROW(check_lengths(*device, Expression(hash), KernelKind::general, lengths)) << hash.name;
  }
}

TEST(Language, TakesFunctionsAsDecompilersWriteThem) {
  for (const char* source : {"#include <stdint.h>\n#define START 0x1505u // djb2\nstatic unsigned int __fastcall "
#include "lang/by_graph.h"
                             "sub_4010(const char *a1) {\n unsigned __int32 v1 = START; char c;\n"
                             " while ((c = *a1++) != '\\0') v1 = c + 33 * v1;\n return v1; }",
                             "typedef unsigned long ulong32; uint FUN_0040(byte *param_1, int param_2) { uint uVar1; "
                             "uVar1 = 5381; if (param_1 == 0) return 0;\n"
                             " for (byte *end = param_1 + param_2; param_1 < end; param_1 = param_1 + 1) uVar1 = "
                             "(__ROL4__(uVar1, 5) & ~31) + uVar1 + (uint)*param_1; return uVar1; }",
                             "std::uint32_t hash(const char* s) { auto h = std::uint32_t(5381); for (size_t i = 0; i < "
                             "strlen(s); i++) h = h * 33 + static_cast<u8>(s[i]); return h; }"}) {
    const Hash& hash = hash_from_source("pasted", source);
    EXPECT_EQ(to_hex(hash.reference("quern_mill", 0)), "c02bbe5d") << source;
    EXPECT_EQ(to_hex(by_graph(hash, "quern_mill")), "c02bbe5d") << source;
  }
}

TEST(Language, ErrorsGiveThePlaceAndComeQuickly) {
  const auto in_hash = [](const std::string& body) { return "u32 hash(bytes text) {\n" + body + "\n}"; };
  std::string sum = "text[0]", doubling = "u32 f0(u32 x) { return x + 1; }\n", macros = "#define m0 1\n";
  for (int i = 0; i < 100000; ++i) sum += "+1";
  for (int i = 1; i < 60; ++i) {
    doubling += fmt::format("u32 f{0}(u32 x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
    macros += fmt::format("#define m{0} m{1}+m{1}\n", i, i - 1);
  }
  for (const auto& [source, reason] : std::vector<std::pair<std::string, std::string>>{
           {in_hash("  return 1 +;"), "f.c:2:13: expected a name or a value"},
           {in_hash("return h;"), "f.c:2:8: h is not declared"},
           {in_hash("return hash(text);"), "too long"},
           {in_hash("text[0] + 1 = 1; return 0;"), "only a variable"},
           {in_hash("return text * 2;"), "text[i]"},
           {in_hash("u32 h;"), "never returns"},
           {in_hash("break; return 0;"), "outside any loop"},
           {in_hash("return 1.5;"), "not an integer"},
           {in_hash("return 99999999999999999999;"), "64 bits"},
           {in_hash("return 'ab';"), "one character"},
           {in_hash("goto end;"), "no goto"},
           {in_hash("u32 t[1 << 30] = {}; return 0;"), "bytes in all"},
           {"/* hash", "not closed"},
           {"", "no function"},
           {"#if 1", "preprocessor"},
           {in_hash("u32 h = 0;\nwhile (true) ++h;\nreturn h;"), "f.c:3:1: this runs too long"},
           {in_hash("u32 h = text[0]; while (h > 1) h = h % 2 ? 3 * h + 1 : h / 2; return h;"), "too long"},
           {doubling + in_hash("return f59(1);"), "too long"},
           {macros + "m59", "too large"},
           {Bytes(2 << 20, ' '), "1 MiB"},
           {in_hash("return " + Bytes(100000, '(')), "nested"},
           {in_hash(Bytes(100000, '{')), "nested"},
           {in_hash("return " + sum + ";"), "nested"}})
    EXPECT_TRUE(mentions(error_of([&, text = source] { hash_from_source("f.c", text); }), reason));
}

TEST(Language, DamagedSourceIsRefusedOrAgreesWithItself) {
  std::mt19937 random(7);
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::string source = Writer(seed % 20).whole();
    source.replace(random() % source.size(), random() % 4, source.substr(random() % source.size(), random() % 6));
    const std::string error = error_of([&] {
      const Hash& hash = hash_from_source("f.c", source);
      EXPECT_EQ(by_graph(hash, "fig"), hash.reference("fig", 0)) << source;
    });
    ASSERT_TRUE(error == "(no error)" || error.starts_with("f.c:")) << error;
  }
}

TEST(NameHashes, GiveTheirCheckValues) {
  for (const std::string_view pair : split("joaat=846bc2dc fnv1-64=2cc668fc0b31d1b9 fnv1a-64=b848997a061e4ae5 "
                                           "hash40=0a28728f0e mpq-slot=19e5c2e8 mpq-a=b57a8695 "
                                           "mpq-b=39c60979 mpq-key=3ff3ed14 fromsoft-32=4ebc343b "
                                           "fromsoft-64=fdef3f6c2e3b191b djb2=c02bbe5d djb2-xor=e35547c3 "
                                           "sdbm=36794cbe elf=0943b5ec xxh64=2e006f711058a881 murmur2=9b4ddc3e "
                                           "murmur64a=3b4d64d7c5fa3ec0 hitman=006c95606e843521",
                                           ' '))
    EXPECT_EQ(to_hex(Expression(split(pair, '=')[0]).reference("quern_mill")), split(pair, '=')[1]) << pair;
  EXPECT_EQ(Expression("fromsoft-32").reference(" \\Map\\A b \n"), Expression("fromsoft-32").reference("map/a b"));
  EXPECT_EQ(to_hex(Expression("joaat").reference("café")), "9096adf2");
  EXPECT_EQ(to_hex(Expression("joaat-signed").reference("café")), "d99c709e");
  for (const char* name : {"fnv1-32", "fnv1a-32", "djb2"})
    EXPECT_EQ(Expression(name + std::string("-signed")).reference("quern_mill"),
              Expression(name).reference("quern_mill"));
  EXPECT_EQ(Expression("fnv1a-64-cod").reference("Maps\\Mill"), Expression("fnv1a-64").reference("maps/mill"));
  EXPECT_EQ(Expression("FNV1-32-lower").name(), Expression("fnv1-32(lower(x))").name());
  const Bytes path(120, 'p');
  EXPECT_EQ(Expression("hitman").reference(path).substr(1), Expression("md5").reference(path).substr(1, 7));
}

TEST(NameHashes, GiveEveryPublishedName) {
  NEEDS_SHARED_DATA();
  using Hashes = std::vector<Expression>;
  for (const auto& [file, hashes] : {std::pair("gta-joaat.csv", Hashes{Expression("joaat(lower(x))")}),
                                     {"smash-hash40.csv", {Expression("hash40")}},
                                     {"pairs-mpq.tsv", {Expression("mpq-a"), Expression("mpq-b")}},
                                     {"pairs-xxh64-lol.tsv", {Expression("xxh64")}}}) {
    for (const std::string& line : lines_of(read_text(shared("data/names") / file))) {
      const size_t separator = line.find_first_of(",\t");
      if (separator + 1 == line.size()) continue;
      std::string digest;
      for (const Expression& hash : hashes) digest += to_hex(hash.reference(line.substr(separator + 1)));
      ASSERT_TRUE(ascii_lower(line.substr(0, separator)).ends_with(digest)) << line;
    }
  }
  EXPECT_EQ(quern({"hash", "--identify", shared("data/names/smash-hash40.csv")}).out, "hash40\n");
}

TEST(NameHashes, AreIdentifiedFromPairsInAnyListFormat) {
  for (const char* pairs : {"hash,name\n0x846BC2DC,Quern_Mill\n0x0,\n", "# names\n846bc2dc Quern_Mill\n",
                            "-2073312548:QUERN_MILL\r\n", "\"2221654748\";\"Quern_mill\""})
    EXPECT_EQ(quern({"hash", "--identify", write_scratch("pairs", pairs)}).out, "joaat(lower(x))\n") << pairs;
  EXPECT_EQ(quern({"hash", "--identify", write_scratch("pairs", "c02bbe5d,quern_mill\n1,other\n")}).out,
            "djb2\t1 of 2\n");
  EXPECT_EQ(quern({"hash", "--identify", write_scratch("pairs", "d99c709e,café\n")}).out, "joaat-signed\n");
  EXPECT_EQ(quern({"hash", "--identify", write_scratch("pairs", "12345678,quern_mill\n")}).exit_code, 1);
}

TEST(Language, WorksInEveryCommand) {
  const Arguments own = {"--hash-source",
                         write_scratch("own.c",
                                       "\xef\xbb\xbfu16 hash(bytes text) {\r\n u32 s = 21; // start\r for "
                                       "(u8 c : text) s = (s + c) * 10007;\r\n return s >> 9;\r\n}")};
  const std::string digest = lines_of(quern(Arguments{"hash", "Fig1"} + own).out).at(0);
  ASSERT_EQ(digest.size(), 4);
  for (const Arguments& search :
       {Arguments{"find", digest, write_scratch("words", "rye\nfig\n"), "-r", write_scratch("rules", "d\nc$1\n@i\n")},
        {"find", write_scratch("targets", digest + "\n" + digest.substr(0, 3) + "_"), "F?l?l?d", "--all"},
        {"near", "--target", digest, "Fi?l?d", "--within", "0"},
        {"pow", "--prefix", digest, "Fi?l?d", "--all"}}) {
    const Finished run = quern(search + own);
    EXPECT_TRUE(mentions(run.out, "Fig1")) << run.err;
    EXPECT_EQ(run.exit_code, 0);
  }
  const std::string nested = "md5(hash40(x) + mpq-a(x + salt) + raw(mpq-b(x)))";
  const std::string target = lines_of(quern({"hash", "-m", nested, "--salt", "s", "fig"}).out).at(0) + ":s";
  EXPECT_EQ(quern({"find", "-m", nested, target, "?l?l?l"}).out, target + ":fig\n");
  EXPECT_EQ(quern({"find", "-m", "hash40", "0x0a28728f0e", "quern_?l?{4}"}).out, "0a28728f0e:quern_mill\n");
}

}  // namespace
}  // namespace quern::test
