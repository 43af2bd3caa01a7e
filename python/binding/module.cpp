// quern._core: the library's functions, each without the GIL. The package around it has the types and the defaults.
#include "convert.h"

namespace quern::python {
namespace {

using Path = std::filesystem::path;

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

template <class T>
nb::object list_of(const std::vector<T>& values) {
  nb::list list;
  for (const T& value : values) list.append(object_of(value));
  return nb::borrow(list);
}

Hash hash_in(nb::handle request) { return nb::cast<Hash>(request["hash"]); }

template <class Own, class Request, Own (*Function)(const Request&, const RunOptions&)>
nb::object run(nb::handle from) {
  const auto request = parsed<Request>(from);
  const auto options = parsed<RunOptions>(from);
  return object_of(without_gil([&] { return Function(request, options); }));
}

template <class Own, class Request, Own (*Function)(const Hash&, const Request&, const RunOptions&)>
nb::object run_with_hash(nb::handle from) {
  const Hash hash = hash_in(from);
  const auto request = parsed<Request>(from);
  const auto options = parsed<RunOptions>(from);
  return object_of(without_gil([&] { return Function(hash, request, options); }));
}

// Any thread may call it or let go of it. Only an exception's message comes through: the package keeps the rest.
template <class Result>
class SharedCallable {
 public:
  explicit SharedCallable(nb::handle function)
      : function_(function.inc_ref().ptr(), [](PyObject* object) {
          const nb::gil_scoped_acquire gil;
          nb::handle(object).dec_ref();
        }) {}

  template <class Argument>
  Result operator()(Argument argument) const {
    const nb::gil_scoped_acquire gil;
    try {
      if constexpr (std::is_integral_v<Argument>)
        return parsed<Result>(nb::handle(function_.get())(argument));
      else
        return parsed<Result>(nb::handle(function_.get())(nb::bytes(argument.data(), argument.size())));
    } catch (const nb::python_error& error) {
      throw Error(parsed<std::string>(nb::str(error.value())));
    }
  }

 private:
  std::shared_ptr<PyObject> function_;
};

nb::object hash_named(nb::handle name) { return nb::cast(Hash(parsed<std::string>(name))); }

nb::object hash_from_source(nb::handle from) {
  const auto source = parsed<std::string>(from["source"]), file = parsed<std::string>(from["file_name"]),
             function = parsed<std::string>(from["function"]);
  return nb::cast(without_gil([&] { return Hash::from_source(source, file, function); }));
}

nb::object hash_from_function(nb::handle from) {
  const HashFunction function{parsed<std::string>(from["name"]), parsed<std::string>(from["identity"]),
                              parsed<std::uint32_t>(from["bits"]), SharedCallable<std::uint64_t>(from["compute"]),
                              SharedCallable<HashFunction::Trace>(from["trace"])};
  return nb::cast(without_gil([&] { return Hash::from_function(function); }));
}

nb::object describe_hash(nb::handle from) {
  const Hash hash = nb::cast<Hash>(from);
  return nb::make_tuple(object_of(hash.name()), hash.digest_bytes());
}

nb::object digest(nb::handle from) {
  const Hash hash = hash_in(from);
  const auto text = parsed<std::string>(from["text"]);
  const auto salt = parsed<std::optional<std::string>>(from["salt"]);
  return object_of(without_gil([&] { return salt ? hash.digest(text, *salt) : hash.digest(text); }));
}

nb::object identify(nb::handle from) {
  const auto pairs = parsed<Path>(from["pairs"]);
  const bool decimal = parsed<bool>(from["decimal"]);
  const auto own = nb::object(from["hash"]).is_none() ? std::nullopt : std::optional(hash_in(from));
  const auto warn = parsed<RunOptions>(from).on_warning;
  return object_of(
      without_gil([&] { return own ? check_hash(*own, pairs, decimal, warn) : identify_hash(pairs, decimal, warn); }));
}

nb::object show(nb::handle from) {
  const Hash hash = hash_in(from);
  const auto request = parsed<FindRequest>(from);
  const auto options = parsed<RunOptions>(from);
  const bool unsolved = parsed<bool>(from["unsolved"]);
  return object_of(without_gil([&] { return show_potfile(hash, request, unsolved, options); }));
}

nb::object count(nb::handle from) {
  const auto search = parsed<Search>(from);
  const auto options = parsed<RunOptions>(from);
  return object_of(without_gil([&] { return list_candidates(search, {}, options); }));
}

nb::object candidates(nb::handle from) {
  const auto search = parsed<Search>(from);
  const auto options = parsed<RunOptions>(from);
  std::vector<std::string> texts;
  without_gil([&] {
    return list_candidates(
        search, [&](std::string_view text) { texts.emplace_back(text); }, options);
  });
  return list_of(texts);
}

nb::object score(nb::handle from) {
  const Hash hash = hash_in(from);
  const auto request = parsed<NearRequest>(from);
  const auto entry = parsed<std::string>(from["entry"]);
  return object_of(without_gil([&] { return score_entry(hash, request, entry); }));
}

nb::object check_pow(nb::handle from) {
  const auto request = parsed<PowRequest>(from);
  const auto text = parsed<std::string>(from["text"]);
  return object_of(without_gil([&] { return check_proof_of_work(request, text); }));
}

nb::object plan(nb::handle from) {
  const Hash hash = hash_in(from);
  const auto request = parsed<TableRequest>(from);
  const auto options = parsed<RunOptions>(from);
  const auto success = parsed<std::optional<double>>(from["success"]);
  return object_of(without_gil([&] { return plan_tables(hash, request, success, options); }));
}

nb::object check_table_files(nb::handle from) {
  const auto tables = parsed<TableFiles>(from);
  const auto options = parsed<RunOptions>(from);
  const auto samples = parsed<std::optional<std::uint64_t>>(from["samples"]);
  std::vector<TableCheck> checks;
  without_gil([&] {
    check_tables(
        tables, [&](const TableCheck& one) { checks.push_back(one); }, samples, options);
  });
  return list_of(checks);
}

nb::object sort_table_files(nb::handle from) {
  const auto tables = parsed<TableFiles>(from);
  const auto options = parsed<RunOptions>(from);
  const bool perfect = parsed<bool>(from["perfect"]);
  std::vector<TableInfo> sorted;
  without_gil([&] {
    sort_tables(
        tables, [&](const TableInfo& one) { sorted.push_back(one); }, perfect, options);
  });
  return list_of(sorted);
}

nb::object verify(nb::handle from) {
  const auto proof = parsed<Path>(from["proof"]);
  const auto settings = parsed<PrimeSettings>(from);
  const auto options = parsed<RunOptions>(from);
  const auto events = parsed<std::optional<Events<PrimeOutcome>>>(from["events"]).value_or(Events<PrimeOutcome>{});
  return object_of(without_gil([&] { return verify_proof(proof, settings, events, options); }));
}

nb::object status_of_gimps(nb::handle from) {
  const auto request = parsed<GimpsRequest>(from);
  const auto options = parsed<RunOptions>(from);
  return list_of(without_gil([&] { return gimps_status(request, options); }));
}

nb::object jobs(nb::handle folder) { return list_of(saved_jobs(parsed<Path>(folder))); }

nb::object forget(nb::handle checkpoint) {
  forget_job({.checkpoint = parsed<Path>(checkpoint)});
  return nb::none();
}

nb::object devices(nb::handle tries) {
  return object_of(without_gil([trying = parsed<bool>(tries)] { return list_devices(trying); }));
}

nb::object fact(nb::handle name) {
  const auto wanted = parsed<std::string>(name);
  if (wanted == "hash_names") return list_of(hash_names());
  if (wanted == "potfile") return object_of(default_potfile().string());
  return object_of(wanted == "checkpoint_folder" ? default_checkpoint_folder().string() : version());
}

// Messages may quote bytes that are no UTF-8.
void raise_error(std::string_view message) {
  if (constexpr std::string_view owner = "RunOptions::"; message.starts_with(owner))
    message.remove_prefix(owner.size());
  nb::object text = nb::steal(PyUnicode_DecodeUTF8(message.data(), Py_ssize_t(message.size()), "backslashreplace"));
  PyErr_SetObject(nb::module_::import_("quern._errors").attr("Error").ptr(), text.ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise_error(error.what());
  } catch (const Mismatch& mismatch) {
    raise_error(std::string("an argument ") + mismatch.what());
  }
}

// They all have one signature, which keeps the module quick to compile.
constexpr std::pair<const char*, nb::object (*)(nb::handle)> functions[] = {
    {"hash_named", hash_named},
    {"hash_from_source", hash_from_source},
    {"hash_from_function", hash_from_function},
    {"describe_hash", describe_hash},
    {"digest", digest},
    {"identify", identify},
    {"find", run_with_hash<FindOutcome, FindRequest, find>},
    {"show", show},
    {"count", count},
    {"candidates", candidates},
    {"guess", run_with_hash<GuessOutcome, GuessRequest, guess_names>},
    {"audit", run<AuditOutcome, AuditRequest, audit_accounts>},
    {"near", run_with_hash<NearOutcome, NearRequest, nearest>},
    {"score", score},
    {"pow", run<PowOutcome, PowRequest, proof_of_work>},
    {"check_pow", check_pow},
    {"vanity_commit", run<CommitOutcome, CommitRequest, vanity_commit>},
    {"make_table", run_with_hash<TableOutcome, TableRequest, make_table>},
    {"plan_tables", plan},
    {"find_in_tables", run<FindOutcome, LookupRequest, find_in_tables>},
    {"check_tables", check_table_files},
    {"sort_tables", sort_table_files},
    {"prime", run<PrimeOutcome, PrimeRequest, test_prime>},
    {"verify_proof", verify},
    {"pm1", run<Pm1Outcome, Pm1Request, factor_by_pm1>},
    {"trial_factor", run<TfOutcome, TfRequest, trial_factor>},
    {"verify_witnesses", run<WitnessOutcome, WitnessRequest, verify_witnesses>},
    {"gimps_work", run<Outcome, GimpsRequest, work_for_gimps>},
    {"gimps_status", status_of_gimps},
    {"jobs", jobs},
    {"forget", forget},
    {"devices", devices},
    {"fact", fact}};

}  // namespace
}  // namespace quern::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace nb = nanobind;
  nb::set_leak_warnings(false);  // a traced function's globals may hold its own Hash, until the program ends
  nb::register_exception_translator(quern::python::translate);
  const nb::class_<quern::Hash> opaque(module, "Hash");
  for (const auto& [name, function] : quern::python::functions) module.def(name, function, nb::arg().none());
  module.def("wait_for_background_work", quern::wait_for_background_work, nb::call_guard<nb::gil_scoped_release>());
}
