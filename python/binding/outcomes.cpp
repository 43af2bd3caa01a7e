#include <array>
#include <chrono>

#include "convert.h"

namespace quern::python {
namespace {

// The dict of a struct, which starts as that of its base.
struct Record {
  explicit Record(const nb::object& base = nb::dict()) : dict(base) {}

  template <class T>
  Record& operator()(const char* name, const T& value) {
    if (PyDict_SetItemString(dict.ptr(), name, convert(value).ptr()) != 0) throw nb::python_error();
    return *this;
  }

  template <class T>
  static nb::object convert(const T& value) {
    if constexpr (std::is_arithmetic_v<T>)
      return nb::cast(value);
    else
      return object_of(value);
  }

  template <class T>
  static nb::object convert(const std::optional<T>& value) {
    return value ? convert(*value) : nb::none();
  }

  template <class T>
  static nb::object convert(const std::vector<T>& values) {
    nb::list list;
    for (const T& value : values) list.append(convert(value));
    return nb::borrow(list);
  }

  static nb::object convert(const std::filesystem::path& path) {
    return path.empty() ? nb::none() : object_of(path.string());
  }

  static nb::object convert(const DeviceStatus& of);
  static nb::object convert(const Skipped& of);
  static nb::object convert(const Identification::Fit& of);
  static nb::object convert(const DeviceInfo& of);
  static nb::object convert(const AuditedAccount& of);
  static nb::object convert(const TablePlan::Table& of);
  static nb::object convert(const PrimeOutcome::Verdict& of);
  static nb::object convert(const WitnessVerdict& of);

  nb::object dict;
};

#define OUT(name) operator()(#name, of.name)

nb::object Record::convert(const DeviceStatus& of) {
  return Record().OUT(id).OUT(rate).OUT(celsius).OUT(watts).OUT(is_cooling).dict;
}

nb::object Record::convert(const Skipped& of) {
  return Record().OUT(targets).OUT(names).OUT(words).OUT(rules).OUT(masks).OUT(files).dict;
}

nb::object Record::convert(const Identification::Fit& of) { return Record().OUT(hash).OUT(pairs).dict; }

nb::object Record::convert(const DeviceInfo& of) {
  return Record().OUT(id).OUT(name).OUT(is_gpu).OUT(compute_units).OUT(memory_bytes).OUT(pci_address).dict;
}

nb::object Record::convert(const AuditedAccount& of) {
  Record record;
  record("verdict", std::string(verdict_name(of.verdict))).OUT(user).OUT(scheme).OUT(guesses).OUT(kind).OUT(password);
  return record.OUT(shared_with).OUT(shared).OUT(is_obsolete).OUT(has_low_cost).OUT(has_lm_hash).dict;
}

nb::object Record::convert(const TablePlan::Table& of) {
  return Record().OUT(index).OUT(chain_length).OUT(chains).dict;
}

nb::object Record::convert(const PrimeOutcome::Verdict& of) {
  return Record().OUT(is_prime).OUT(is_proven).OUT(res64).OUT(residue_type).dict;
}

nb::object Record::convert(const WitnessVerdict& of) {
  Record record;
  record.OUT(file).OUT(rejection).OUT(exponent).OUT(low_bits).OUT(high_bits).OUT(is_whole).OUT(witnesses);
  return record.OUT(classes).OUT(classes_redone).OUT(factors).dict;
}

Record record_of_search(const SearchOutcome& of) {
  return Record(object_of(static_cast<const Outcome&>(of))).OUT(hits).OUT(skipped);
}

}  // namespace

nb::object object_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// A tuple, since there may be millions.
nb::object object_of(const Hit& hit) {
  return nb::make_tuple(object_of(hit.text), object_of(hit.digest), object_of(hit.target_text),
                        Record::convert(hit.user), Record::convert(hit.users), hit.rank, hit.chance, hit.distance,
                        hit.bits);
}

nb::object object_of(const Progress& of) {
  return Record().OUT(tested).OUT(space).OUT(fraction).OUT(seconds).OUT(rate).OUT(seconds_left).OUT(devices).dict;
}

nb::object object_of(const Count& of) { return Record().OUT(candidates).dict; }
nb::object object_of(const Verdict& of) { return Record().OUT(hit).OUT(objection).dict; }
nb::object object_of(const Identification& of) { return Record().OUT(pairs).OUT(fits).OUT(first_miss).dict; }
nb::object object_of(const DeviceList& of) { return Record().OUT(devices).OUT(notes).dict; }

nb::object object_of(const SavedJob& of) {
  return Record().OUT(id).OUT(checkpoint).OUT(is_running).OUT(problem).OUT(progress).OUT(started_in).OUT(command).dict;
}

nb::object object_of(const Outcome& of) {
  constexpr std::array endings = {"finished", "found", "time", "stopped", "failed"};
  Record record;
  record("ending", std::string(endings.at(std::size_t(of.ending))));
  return record.OUT(progress).OUT(resumed).OUT(warnings).OUT(checkpoint).dict;
}

nb::object object_of(const FindOutcome& of) { return record_of_search(of).OUT(targets).OUT(solved).OUT(hashed).dict; }

nb::object object_of(const GuessOutcome& of) {
  return Record(object_of(static_cast<const FindOutcome&>(of))).OUT(expected_true).dict;
}

nb::object object_of(const AuditOutcome& of) {
  return Record(object_of(static_cast<const Outcome&>(of))).OUT(accounts).OUT(total).OUT(weak).dict;
}

nb::object object_of(const NearOutcome& of) { return record_of_search(of).OUT(best).dict; }
nb::object object_of(const PowOutcome& of) { return record_of_search(of).OUT(best).dict; }
nb::object object_of(const CommitOutcome& of) { return record_of_search(of).OUT(best).OUT(previous_id).dict; }

nb::object object_of(const TableOutcome& of) {
  return Record(object_of(static_cast<const Outcome&>(of))).OUT(table).OUT(success).dict;
}

nb::object object_of(const TablePlan& of) { return Record().OUT(tables).OUT(bytes).OUT(seconds).OUT(success).dict; }
nb::object object_of(const TableInfo& of) { return Record().OUT(path).OUT(chains).dict; }

nb::object object_of(const TableCheck& of) {
  return Record().OUT(path).OUT(chains).OUT(problem).OUT(is_perfect).OUT(recomputed).dict;
}

nb::object object_of(const PrimeOutcome& of) {
  Record record(object_of(static_cast<const Outcome&>(of)));
  record.OUT(exponent).OUT(number).OUT(iteration).OUT(errors).OUT(res64).OUT(verdict).OUT(result);
  return record.OUT(proof_power).OUT(rejection).dict;
}

nb::object object_of(const Pm1Outcome& of) {
  Record record(object_of(static_cast<const Outcome&>(of)));
  return record.OUT(exponent).OUT(b1).OUT(b2).OUT(chance).OUT(errors).OUT(factors).OUT(result).dict;
}

nb::object object_of(const TfOutcome& of) {
  Record record(object_of(static_cast<const Outcome&>(of)));
  return record.OUT(exponent)
      .OUT(low_bits)
      .OUT(high_bits)
      .OUT(factors)
      .OUT(is_whole)
      .OUT(result)
      .OUT(witness_file)
      .dict;
}

nb::object object_of(const WitnessOutcome& of) {
  return Record(object_of(static_cast<const Outcome&>(of))).OUT(verdicts).OUT(results).dict;
}

nb::object object_of(const GimpsLineStatus& of) {
  Record record;
  record.OUT(file).OUT(text).OUT(problem).OUT(awaited_file).OUT(exponent).OUT(is_running).OUT(fraction);
  return record.OUT(seconds_left).dict;
}

#undef OUT

}  // namespace quern::python
