// The little of CUDA that the library's tests need, on a GPU or on the emulated one.
#pragma once

#include <functional>
#include <memory>

#include "tests/support/process.hpp"

namespace cudaintra::test {

/// In the primary context, and filled with `fill`.
std::shared_ptr<uint8_t> allocate_on_device(size_t bytes, uint8_t fill);
std::shared_ptr<void> allocate_pinned(size_t bytes);
Data download(const void* memory, size_t bytes);
/// Non-blocking.
std::shared_ptr<void> make_device_stream();

/// Runs `body` while the stream's later work cannot finish. Fails the test if `body` needed it to.
void while_held(void* stream, const std::function<void()>& body);

}  // namespace cudaintra::test
