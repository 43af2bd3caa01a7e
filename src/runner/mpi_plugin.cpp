// The only file that knows MPI. Its blocking calls spin, so this one only tests and probes.
#include <mpi.h>

#include <chrono>
#include <list>
#include <thread>

#include "runner/network.h"

namespace quern::runner {
namespace {

class Mpi final : public Network {
 public:
  Mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }

  void send(int to, Bytes contents) override {
    Transfer& out = sending_.emplace_back(Transfer{{to, std::move(contents)}});
    const Bytes& bytes = out.message.contents;
    MPI_Isend(bytes.data(), int(bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD, &out.request);
  }

  std::optional<Message> receive() override {
    sending_.remove_if(finished);
    for (;;) {
      int waiting = 0, size = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
      if (waiting == 0) break;
      MPI_Get_count(&status, MPI_BYTE, &size);
      Transfer& in = receiving_.emplace_back(Transfer{{status.MPI_SOURCE, Bytes(size_t(size), '\0')}});
      MPI_Irecv(in.message.contents.data(), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, &in.request);
    }
    if (receiving_.empty() || !finished(receiving_.front())) return std::nullopt;
    Message message = std::move(receiving_.front().message);
    receiving_.pop_front();
    return message;
  }

  void leave() override {
    while (receive() || !sending_.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    MPI_Finalize();
  }

  void abort(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

 private:
  struct Transfer {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool finished(Transfer& transfer) {
    int done = 0;
    MPI_Test(&transfer.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  int rank_ = 0, ranks_ = 1;
  std::list<Transfer> sending_, receiving_;
};

}  // namespace
}  // namespace quern::runner

extern "C" quern::runner::Network* quern_join_mpi() { return new quern::runner::Mpi; }
