#include "gimps/line_work.h"

namespace quern::gimps {

mersenne::Pm1Request pm1_request_of(const WorkLine& line) {
  return {line.number.exponent, line.b1, line.b2, line.trial_bits, line.tests_saved, line.number.factors};
}

bool starts_with_pm1(const WorkLine& line) {
  if (line.kind == WorkKind::pm1) return true;
  return line.tests_saved != 0 && !line.number.is_plus &&
         (line.b1 || line.b2 || mersenne::is_worth_running(pm1_request_of(line)));
}

tf::Range tf_range_of(const WorkLine& line) { return {line.number.exponent, line.low_bits, line.high_bits}; }

mersenne::PrimeTest squarings_of(const WorkLine& line, const Path& folder) {
  const u32 p = line.number.exponent;
  if (line.kind != WorkKind::cert)
    return {.exponent = p,
            .kind = line.kind == WorkKind::prp ? mersenne::TestKind::prp : mersenne::TestKind::lucas_lehmer,
            .is_plus = line.number.is_plus,
            .factors = line.number.factors,
            .residue_type = line.residue_type};
  const Path path = folder / cert_file_of(line);
  const Bytes bytes = read_file(path);
  if (bytes.size() != mersenne::residue_size(p))
    throw Error("{} has {} bytes, not {}", name_of(path), bytes.size(), mersenne::residue_size(p));
  Big start = bigmul::reduce(mersenne::from_residue_bytes(bytes), p);
  if (start == 0) throw Error("{} holds a residue of zero", name_of(path));
  return mersenne::certification_of(p, std::move(start), line.squarings);
}

std::string cert_file_of(const WorkLine& line) { return fmt::format("M{}.cert", line.number.exponent); }

std::optional<std::string> awaited_file(const WorkLine& line, const Path& folder) {
  if (line.kind != WorkKind::cert) return std::nullopt;
  std::error_code absent;
  const u64 size = std::filesystem::file_size(folder / cert_file_of(line), absent);
  if (!absent && size >= mersenne::residue_size(line.number.exponent)) return std::nullopt;
  return cert_file_of(line);
}

}  // namespace quern::gimps
