#pragma once

namespace quern {

// While any of these lives, SIGINT, SIGTERM and SIGHUP only make `came` true. Under nohup, SIGHUP stays ignored.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool came();
};

}  // namespace quern
