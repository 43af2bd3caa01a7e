#pragma once

#include <memory>
#include <optional>

#include "base/types.h"

namespace quern::runner {

// The processes of one cluster job. Messages between two of them arrive in order, and no call waits.
class Network {
 public:
  struct Message {
    int from;
    Bytes contents;
  };

  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int ranks() const = 0;
  virtual void send(int to, Bytes contents) = 0;
  virtual std::optional<Message> receive() = 0;

  // Every rank calls `leave` after an orderly end. `abort` ends them all.
  virtual void leave() = 0;
  virtual void abort(int exit_code) = 0;
};

// Loads the MPI plug-in, so that quern starts where MPI is not installed.
std::unique_ptr<Network> join_mpi();

}  // namespace quern::runner
