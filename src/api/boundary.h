// Where the public names meet ours. Those are written v1::Name here.
#pragma once

#include "base/error.h"
#include "quern/quern.h"

namespace quern::detail {

struct Access {
  template <class Handle>
  static const auto& inner(const Handle& handle) {
    return handle.inner_;
  }

  template <class Handle, class Inner>
  static Handle wrap(std::shared_ptr<Inner> inner) {
    Handle handle;
    handle.inner_ = std::move(inner);
    return handle;
  }

  static void* start(const v1::AnyPinned& pinned) { return pinned.start_; }
};

template <class Handle>
auto& inner(const Handle& handle) {
  return *Access::inner(handle);
}

// Turns the standard library's errors into the public one. No callback of the user's may throw through it.
template <class Action>
decltype(auto) at_boundary(Action action) {
  try {
    return action();
  } catch (const v1::Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw v1::Error(error.what());
  } catch (const std::logic_error& error) {
    throw v1::Error(fmt::format("this is a bug in quern, please report it: {}", error.what()));
  }
}

}  // namespace quern::detail
