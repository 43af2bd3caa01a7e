#include "gimps/results.h"

#include <fmt/chrono.h>
#include <zlib.h>

#include "base/line_file.h"
#include "base/lines.h"

namespace quern::gimps {
namespace {

// Only a Mersenne number has an "exponent", so that no reader takes another for one.
Json& add_prime_number(Json& line, const mersenne::Number& number) {
  if (number.is_plus)
    line.integer("k", 1).integer("b", 2).integer("n", number.exponent).integer("c", 1);
  else
    line.integer("exponent", number.exponent);
  return number.factors.empty() ? line : line.counts("known-factors", number.factors);
}

Json& add_prime_checks(Json& line, std::string_view check, u64 errors, u32 length) {
  line.object("errors", Json().integer(check, errors));
  return length == 0 ? line : line.integer("fft-length", length);
}

// As mfaktc names them.
constexpr std::string_view system_name = "Linux", architecture =
#if defined(__x86_64__)
                                                      "x86_64";
#elif defined(__aarch64__)
                                                      "ARM64";
#else
                                                      "";
#endif

std::string timestamp_now() { return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(std::time(nullptr))); }

Json& add_signature(Json& line, const std::string& user, const std::string& computer,
                    const std::string& assignment_id) {
  line.object("program", Json().text("name", "quern").text("version", QUERN_VERSION));
  if (!user.empty()) line.text("user", user);
  if (!computer.empty()) line.text("computer", computer);
  return assignment_id.empty() ? line : line.text("aid", assignment_id);
}

}  // namespace

Json test_result(const mersenne::PrimeTest& test, const mersenne::Verdict& verdict) {
  const bool is_prp = test.kind == mersenne::TestKind::prp;
  Json line;
  add_prime_number(line.text("status", verdict.is_prime ? "P" : "C"), test.number());
  line.text("worktype", is_prp ? "PRP-3" : "LL");
  if (!verdict.is_prime) line.text("res64", mersenne::low_hex(verdict.residue, 64));
  if (!verdict.is_prime && is_prp)
    line.integer("residue-type", verdict.residue_type).text("res2048", mersenne::low_hex(verdict.residue, 2048));
  line.integer("shift-count", verdict.shift);
  // Prime95's layout, which counts failed Jacobi checks in the second digit from the right.
  if (!is_prp) line.text("error-code", fmt::format("{:08x}", std::min<u64>(verdict.errors, 15) << 4));
  add_prime_checks(line, is_prp ? "gerbicz" : "jacobi", verdict.errors, verdict.length);
  if (const auto& proof = verdict.proof)
    line.object(
        "proof",
        Json().integer("version", 2).integer("power", proof->power).integer("hashsize", 64).text("md5", proof->md5));
  return line;
}

Json pm1_result(const mersenne::Pm1Request& request, const mersenne::Pm1Result& result) {
  Json line;
  add_prime_number(line.text("status", result.factors.empty() ? "NF" : "F"),
                   {result.exponent, false, request.known_factors});
  line.text("worktype", "P-1").integer("b1", result.b1);
  if (result.b2) line.integer("b2", *result.b2);
  if (!result.factors.empty()) line.counts("factors", result.factors);
  return add_prime_checks(line, "gerbicz", result.errors, result.length);
}

Json cert_result(const mersenne::PrimeJob& finished) {
  const u32 p = finished.test().exponent;
  Json line;
  line.integer("exponent", p).text("worktype", "Cert");
  line.text("sha3-hash", mersenne::certification_hash(finished.state().checked.get(), p));
  line.integer("squarings", finished.iterations()).integer("shift-count", 0).text("error-code", "00000000");
  return add_prime_checks(line, "gerbicz", finished.state().errors, finished.last_length());
}

std::string signed_result(Json result, const std::string& user, const std::string& computer,
                          const std::string& assignment_id) {
  return add_signature(result, user, computer, assignment_id).text("timestamp", timestamp_now()).str();
}

// The fields that are left empty would hold a kernel's name and details, which a line of several devices cannot have.
std::string signed_result(const TfResult& result, const std::string& user, const std::string& computer,
                          const std::string& assignment_id) {
  const tf::Range& range = result.range;
  Json line;
  line.text("status", result.factors.empty() ? "NF" : "F").integer("exponent", range.exponent).text("worktype", "TF");
  line.integer("bitlo", range.low_bits).integer("bithi", range.high_bits).flag("rangecomplete", range.is_whole());
  if (!result.factors.empty()) line.counts("factors", result.factors);
  line.object("os", Json().text("os", system_name).text("architecture", architecture));

  std::string factors;
  for (const Big& factor : result.factors) factors += (factors.empty() ? "" : ",") + factor.get_str();
  const std::string time = timestamp_now();
  const std::string fields =
      fmt::format("{};TF;{};;{};{};{};;;quern;{};;;{};{};{}", range.exponent, factors, range.low_bits, range.high_bits,
                  int(range.is_whole()), QUERN_VERSION, system_name, architecture, time);
  const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(fields.data()), fields.size());
  add_signature(line, user, computer, assignment_id).text("timestamp", time);
  return line.object("checksum", Json().integer("version", 1).text("checksum", fmt::format("{:08X}", sum))).str();
}

bool has_result(const Path& results, std::string_view line, bool with_its_time) {
  const std::string_view start = with_its_time ? line : line.substr(0, line.rfind("\"timestamp\""));
  bool found = false;
  if (is_file_on_disk(results))
    for_each_line_of(results, [&](std::string_view other, size_t) {
      found |= other.size() == line.size() && other.starts_with(start);
    });
  return found;
}

void append_result(const Path& results, const std::string& line) {
  LineFile(results, by_umask, [] { return false; }).append(line + '\n');
}

void keep_result(const Path& folder, const std::string& line) {
  make_folder(folder);
  if (!has_result(folder / "results.txt", line, false)) append_result(folder / "results.txt", line);
}

}  // namespace quern::gimps
