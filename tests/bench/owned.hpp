#pragma once

#include <memory>

namespace cudaintra::bench {

template <auto Function>
struct Calls {
  void operator()(auto* object) const { Function(object); }
};

/// A C library's object, and the function that frees it.
template <typename T, auto Destroy>
using Owned = std::unique_ptr<T, Calls<Destroy>>;

}  // namespace cudaintra::bench
