// The library's structs as Python's dicts: requests come in, and outcomes go out. Texts go out as bytes.
#pragma once

#include <nanobind/nanobind.h>
#include <quern/quern.h>

namespace quern::python {

namespace nb = nanobind;

// A value of the wrong type or size, whose field is not yet named.
struct Mismatch : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

void read(nb::handle from, bool& to);
void read(nb::handle from, std::uint32_t& to);
void read(nb::handle from, std::uint64_t& to);
void read(nb::handle from, double& to);
void read(nb::handle from, std::string& to);
void read(nb::handle from, std::filesystem::path& to);
void read(nb::handle from, std::optional<Hash>& to);
void read(nb::handle from, HashFunction::Trace& to);

// A callback is borrowed, so its dict must outlive the struct. Each takes the GIL for itself.
void read(nb::handle from, RunOptions& to);
void read(nb::handle from, Shard& to);
void read(nb::handle from, Sentences& to);
void read(nb::handle from, Search& to);
void read(nb::handle from, FindRequest& to);
void read(nb::handle from, GuessRequest& to);
void read(nb::handle from, AuditRequest& to);
void read(nb::handle from, NearRequest& to);
void read(nb::handle from, PowRequest& to);
void read(nb::handle from, CommitRequest& to);
void read(nb::handle from, TableRequest& to);
void read(nb::handle from, TableFiles& to);
void read(nb::handle from, LookupRequest& to);
void read(nb::handle from, PrimeSettings& to);
void read(nb::handle from, PrimeRequest& to);
void read(nb::handle from, Pm1Request& to);
void read(nb::handle from, TfRequest& to);
void read(nb::handle from, WitnessRequest& to);
void read(nb::handle from, GimpsRequest& to);
void read(nb::handle from, Events<PrimeOutcome>& to);

template <class T>
void read(nb::handle from, std::optional<T>& to);

template <class T>
T parsed(nb::handle from) {
  T value{};
  read(from, value);
  return value;
}

template <class T>
void read(nb::handle from, std::optional<T>& to) {
  if (!from.is_none()) to = parsed<T>(from);
}

nb::object object_of(const std::string& text);
nb::object object_of(const Count& of);
nb::object object_of(const Verdict& of);
nb::object object_of(const Identification& of);
nb::object object_of(const DeviceList& of);
nb::object object_of(const SavedJob& of);
nb::object object_of(const Outcome& of);
nb::object object_of(const FindOutcome& of);
nb::object object_of(const GuessOutcome& of);
nb::object object_of(const AuditOutcome& of);
nb::object object_of(const NearOutcome& of);
nb::object object_of(const PowOutcome& of);
nb::object object_of(const CommitOutcome& of);
nb::object object_of(const TableOutcome& of);
nb::object object_of(const TablePlan& of);
nb::object object_of(const TableInfo& of);
nb::object object_of(const TableCheck& of);
nb::object object_of(const PrimeOutcome& of);
nb::object object_of(const Pm1Outcome& of);
nb::object object_of(const TfOutcome& of);
nb::object object_of(const WitnessOutcome& of);
nb::object object_of(const GimpsLineStatus& of);
nb::object object_of(const Hit& hit);
nb::object object_of(const Progress& of);

}  // namespace quern::python
