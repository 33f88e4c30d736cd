// What the C interface's calls share: they check arguments, and turn exceptions into statuses.
#pragma once

#include <algorithm>
#include <cstring>

#include "api/batch.hpp"
#include "api/engine.hpp"
#include "api/failure.hpp"
#include "codec/engine/quarantine.hpp"

namespace cudaintra::api {

inline thread_local std::array<char, 512> last_error{};

inline cudaintra_status report(cudaintra_status status, std::string_view message) {
  if (status > CUDAINTRA_PENDING) {
    last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  }
  return status;
}

/// `call` returns an Outcome, or nothing for success.
template <typename Call>
cudaintra_status guarded(const Call& call) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      return CUDAINTRA_OK;
    } else {
      const Outcome outcome = call();
      return report(outcome.status, outcome.message);
    }
  } catch (const InvalidArgument& error) {
    return report(CUDAINTRA_INVALID_ARGUMENT, error.what());
  } catch (const OutOfMemory& error) {
    return report(CUDAINTRA_OUT_OF_MEMORY, error.what());
  } catch (const Error& error) {
    return report(status_of(error), error.what());
  } catch (const std::bad_alloc&) {
    return report(CUDAINTRA_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {  // Too many elements.
    return report(CUDAINTRA_OVER_LIMIT, error.what());
  }
}

template <typename T>
T& given(T* pointer, const char* name) {
  require(pointer != nullptr, "the ", name, " is null");
  return *pointer;
}

/// The threads that serve an inherited handle are not in this process.
inline void require_own(bool is_inherited, const char* name) {
  require(
      !is_inherited, "the ", name,
      " was made before a fork, and belongs to the parent process; make a new decoder or encoder");
}

/// For a decoder or an encoder.
template <typename Handle>
const std::shared_ptr<Engine>& engine_of(const Handle* handle, const char* name) {
  require_own(given(handle, name).shared->is_inherited(), name);
  return handle->shared;
}

/// For a submission or an encoding.
template <typename Handle>
Handle& work_of(Handle* handle, const char* name) {
  require_own(given(handle, name).is_inherited(), name);
  return *handle;
}

/// Destroying it would wait for those threads, and call the parent's CUDA driver.
template <typename Handle>
cudaintra_status forget(Handle* inherited) {
  return guarded([&] { keep_forever({inherited, [](Handle*) {}}); });
}

template <typename Handle>
Handle*& cleared(Handle** result) {
  return given(result, "place for the result") = nullptr;
}

template <typename Struct>
size_t size_of(const Struct* first, const char* name) {
  constexpr size_t kLargest = 4096;
  const size_t size = given(first, name).struct_size;
  require(size > sizeof(size_t) && size <= kLargest && size % alignof(Struct) == 0, "the ", name,
          "'s struct_size is not set");
  return size;
}

/// What an older caller's structs lack is zero, and so must be what a newer caller's have more.
template <typename Struct>
std::vector<Struct> read_array(const Struct* first, size_t count, const char* name) {
  if (count == 0) return {};
  const size_t size = size_of(first, name);
  const size_t known = std::min(size, sizeof(Struct));
  std::vector<Struct> structs(count);
  const auto* bytes = reinterpret_cast<const uint8_t*>(first);
  for (size_t i = 0; i < count; ++i, bytes += size) {
    std::memcpy(&structs[i], bytes, known);
    require(structs[i].struct_size == size, name, " ", i,
            " has another struct_size than the first");
    require(std::all_of(bytes + known, bytes + size, [](uint8_t byte) { return byte == 0; }), name,
            " ", i, " sets a field that this version of the library lacks");
  }
  return structs;
}

template <typename Struct>
void write_struct(Struct* target, Struct value, const char* name) {
  value.struct_size = size_of(target, name);
  std::memset(target, 0, value.struct_size);
  std::memcpy(target, &value, std::min(value.struct_size, sizeof(Struct)));
}

/// Throws InvalidArgument.
std::vector<Source> sources_of(const cudaintra_input* inputs, size_t count);

template <typename Handle>
cudaintra_status create_engine(const cudaintra_decoder_options* options, Handle** handle) {
  return guarded([&] {
    auto& result = cleared(handle);
    result = new Handle{std::make_shared<Engine>(
        options != nullptr ? read_array(options, 1, "options")[0] : cudaintra_decoder_options{})};
  });
}

template <typename Handle>
void destroy_engine(Handle* handle) {
  if (handle != nullptr && handle->shared->is_inherited()) {
    forget(handle);
  } else {
    delete handle;
  }
}

template <typename Handle>
cudaintra_status destroy_work(Handle* handle) {
  if (handle != nullptr && handle->is_inherited()) return forget(handle);
  const std::unique_ptr<Handle> owned(handle);
  return owned ? guarded([&] { return owned->abandon(); }) : CUDAINTRA_OK;
}

}  // namespace cudaintra::api
