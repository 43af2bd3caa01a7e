#include <chrono>

#include "convert.h"

namespace quern::python {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void refuse(nb::handle value, const char* wanted) {
  PyErr_Clear();
  // The value itself may be a password.
  throw Mismatch(std::string("must be ") + wanted + ", not " + nb::inst_name(value).c_str());
}

// Takes words from an iterator in batches, since taking the GIL for each would cost more than the word.
class WordFeed {
 public:
  explicit WordFeed(nb::handle iterator) : iterator_(iterator) {}

  bool operator()(std::string& word) {
    if (taken_ == filled_ && !has_ended_) refill();
    if (taken_ == filled_) return false;
    word.swap(batch_[taken_++]);
    return true;
  }

 private:
  void refill() {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    // A busy thread keeps the GIL for 5 ms, so a shorter turn would starve the search.
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(10);
    batch_.resize(1 << 14);
    taken_ = filled_ = 0;
    const bool is_quick = Py_TYPE(iterator_.ptr()) == Py_TYPE(nb::iter(nb::list()).ptr());
    while (filled_ < batch_.size() && (is_quick || Clock::now() < deadline)) {
      const nb::object word = nb::steal(PyIter_Next(iterator_.ptr()));
      if (!word.is_valid() && PyErr_Occurred() != nullptr) throw nb::python_error();
      if ((has_ended_ = !word.is_valid())) return;
      try {
        read(word, batch_[filled_]);
      } catch (const Mismatch& mismatch) {
        throw Error(std::string("a word ") + mismatch.what());
      }
      ++filled_;
    }
  }

  nb::handle iterator_;
  std::vector<std::string> batch_;
  std::size_t filled_ = 0, taken_ = 0;
  bool has_ended_ = false;
};

}  // namespace

void read(nb::handle from, bool& to) {
  const int truth = PyObject_IsTrue(from.ptr());
  if (truth < 0) throw nb::python_error();
  to = truth != 0;
}

void read(nb::handle from, std::uint64_t& to) {
  const nb::object number = nb::steal(PyNumber_Index(from.ptr()));
  if (!number.is_valid()) refuse(from, "an int");
  to = PyLong_AsUnsignedLongLong(number.ptr());
  if (PyErr_Occurred() == nullptr) return;
  PyErr_Clear();
  throw Mismatch("must be 0 or more, and below 2**64");
}

void read(nb::handle from, std::uint32_t& to) {
  const auto number = parsed<std::uint64_t>(from);
  if (number > UINT32_MAX) throw Mismatch("must be below 2**32");
  to = std::uint32_t(number);
}

void read(nb::handle from, double& to) {
  to = PyFloat_AsDouble(from.ptr());
  if (PyErr_Occurred() != nullptr) refuse(from, "a number");
}

void read(nb::handle from, std::string& to) {
  PyObject* const object = from.ptr();
  if (PyBytes_Check(object) != 0) {
    to.assign(PyBytes_AsString(object), std::size_t(PyBytes_Size(object)));
  } else if (PyByteArray_Check(object) != 0) {
    to.assign(PyByteArray_AsString(object), std::size_t(PyByteArray_Size(object)));
  } else if (PyUnicode_Check(object) == 0) {
    refuse(from, "str or bytes");
  } else if (Py_ssize_t size = 0; const char* utf8 = PyUnicode_AsUTF8AndSize(object, &size)) {
    to.assign(utf8, std::size_t(size));
  } else {
    PyErr_Clear();
    const nb::object bytes = nb::steal(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
    if (!bytes.is_valid()) refuse(from, "text that UTF-8 can hold");
    read(bytes, to);
  }
}

void read(nb::handle from, std::filesystem::path& to) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(from.ptr(), static_cast<void*>(&bytes)) == 0) refuse(from, "a path");
  to = parsed<std::string>(nb::steal(bytes));
}

void read(nb::handle from, std::optional<Hash>& to) { to = nb::cast<Hash>(from); }

template <class T>
void read(nb::handle from, std::vector<T>& to) {
  for (const nb::handle item : from) read(item, to.emplace_back());
}

template <class Argument>
void read(nb::handle from, std::function<void(const Argument&)>& to) {
  to = [from](const Argument& argument) {
    const nb::gil_scoped_acquire gil;
    from(object_of(argument));
  };
}

template <class Own>
void read(nb::handle from, Events<Own>& to) {
  read(from, to.on_end);
}

void read(nb::handle from, Events<PrimeOutcome>& to) { read(from, to.on_end); }

// A field that is missing or None keeps its default.
template <class T>
void read_field(nb::handle from, const char* name, T& to) {
  const nb::handle value = PyDict_GetItemString(from.ptr(), name);
  try {
    if (value.is_valid() && !value.is_none()) read(value, to);
  } catch (const Mismatch& mismatch) {
    throw Error(std::string(name) + " " + mismatch.what());
  }
}

// A request is one flat dict, whose keys are the fields' names or else Python's keywords.
#define IN(name) read_field(from, #name, to.name)
#define IN_AS(key, name) read_field(from, key, to.name)

void read(nb::handle from, HashFunction::Trace& to) {
  read(from[0], to.source);
  for (const nb::handle sample : nb::object(from[1]))
    to.samples.emplace_back(parsed<std::string>(sample[0]), parsed<std::uint64_t>(sample[1]));
}

void read(nb::handle from, Shard& to) { read(from[0], to.index), read(from[1], to.count); }

void read(nb::handle from, RunOptions& to) {
  IN(seconds), IN(slice_seconds), IN(duty), IN(max_celsius), IN(max_memory), IN(seed), IN(shard);
  IN(checkpoint_folder), IN(checkpoint_seconds), IN(fresh), IN(needs_checkpoints);
  IN(on_progress), IN(progress_seconds), IN(on_warning), IN(on_note), IN(max_wait_seconds);

  // Waiting for the GIL holds up the launches, so it is done no more often than a person would notice.
  const auto should_stop = [ask = nb::handle(PyDict_GetItemString(from.ptr(), "should_stop")),
                            due = Clock::now()]() mutable {
    if (Clock::now() < due) return false;
    const nb::gil_scoped_acquire gil;
    due = Clock::now() + std::chrono::milliseconds(50);
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return parsed<bool>(ask());
  };
  to.control = [asked = should_stop]() mutable { return asked() ? Control::stop : Control::none; };
  to.on_waiting = [asked = should_stop]() mutable { asked(); };
}

void read(nb::handle from, Search& to) {
  IN(patterns), IN(sets), IN(word_files), IN(rule_files), IN(devices), IN(all), IN(on_hit), IN(skip), IN(limit);
  IN(typos), IN_AS("keep_hits", collects_hits);
  if (const nb::handle words = PyDict_GetItemString(from.ptr(), "words"); words.is_valid() && !words.is_none())
    to.next_word = WordFeed(words);
}

void read(nb::handle from, TargetList& to) {
  IN_AS("targets", lines), IN_AS("target_files", files), IN(decimal), IN(hex_salt), IN(username), IN(digest_mask);
}

void read(nb::handle from, ResultFiles& to) { IN(potfile), IN(outfile); }

void read(nb::handle from, FindRequest& to) {
  read(from, to.targets), read(from, to.search), read(from, to.results);
  IN(brute_force), IN(loopback), IN_AS("known_files", known), IN_AS("known", known_names), IN(min_chance), IN(events);
}

void read(nb::handle from, GuessRequest& to) {
  read(from, to.targets);
  IN_AS("known_files", known), IN_AS("known", known_names), IN(word_files), IN(patterns), IN(limit), IN(devices);
  IN(min_chance), IN(all), IN(outfile), IN(on_hit), IN(events);
}

void read(nb::handle from, AuditRequest& to) {
  read(from, to.accounts);
  IN(hash), IN(word_files), IN(words), IN(min_length), IN(max_guesses), IN_AS("show_passwords", shows_passwords);
  IN(report), IN(devices), IN(events);
}

void read(nb::handle from, Sentences& to) { IN_AS("sentence_words", words), IN(longest_suffix); }

void read(nb::handle from, NearRequest& to) {
  read(from, to.search);
  IN(target), IN(sentences), IN(within), IN(events);
}

void read(nb::handle from, PowRequest& to) {
  read(from, to.search);
  IN(hash), IN_AS("shallenge", shallenge_user), IN_AS("hashcash", hashcash_resource), IN(header), IN(bits);
  IN(trailing_bits), IN(prefix), IN(ends), IN(first), IN(events);
}

void read(nb::handle from, CommitRequest& to) {
  IN(prefix), IN(repository), IN(ref), IN(dry_run), IN(devices), IN(events);
}

void read(nb::handle from, TableRequest& to) {
  IN(charset), IN(min_length), IN(max_length), IN(index), IN(chain_length), IN(chains), IN(part), IN(folder);
  IN(charsets), IN(perfect), IN(devices), IN(events);
}

void read(nb::handle from, TableFiles& to) { IN_AS("tables", paths), IN(hash), IN(charsets); }

void read(nb::handle from, LookupRequest& to) {
  read(from, to.targets), read(from, to.tables), read(from, to.results);
  IN(devices), IN(on_hit), IN(events);
}

void read(nb::handle from, PrimeSettings& to) {
  IN(devices), IN(folder), IN(user), IN(computer), IN(proof_power), IN(arithmetic);
}

void read(nb::handle from, PrimeRequest& to) {
  read(from, to.settings);
  IN(wagstaff), IN(lucas_lehmer), IN(factors), IN(residue_type), IN(iterations), IN(shift), IN(events);
  to.exponent = parse_exponent(parsed<std::string>(from["exponent"]), to.wagstaff);
}

void read(nb::handle from, Pm1Request& to) {
  read(from, to.settings);
  IN(b1), IN(b2), IN(factored_bits), IN(tests_saved), IN(factors), IN(events);
  to.exponent = parse_exponent(parsed<std::string>(from["exponent"]));
}

void read(nb::handle from, TfRequest& to) {
  read(from, to.settings);
  IN_AS("factored_bits", low_bits), IN_AS("bits", high_bits), IN(k_range), IN(events);
  to.exponent = parse_tf_exponent(parsed<std::string>(from["exponent"]));
}

void read(nb::handle from, WitnessRequest& to) {
  read(from, to.settings);
  IN(files), IN(classes);
}

void read(nb::handle from, GimpsRequest& to) {
  read(from, to.settings);
  IN_AS("wait", waits), IN(on_result);
}

#undef IN
#undef IN_AS

}  // namespace quern::python
