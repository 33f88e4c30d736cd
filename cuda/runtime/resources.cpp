#include "cuda/runtime/resources.hpp"

#include "codec/host_budget.hpp"
#include "codec/pixels.hpp"
#include "cuda/runtime/handles.hpp"

namespace cudaintra::cuda {
namespace {

uint64_t device_budget(const Context& context, const Limits& limits) {
  if (limits.device_bytes != 0) return limits.device_bytes;
  const ContextGuard guard(context);
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "querying the GPU's memory");
  return std::min(total / 6, free / 2);
}

}  // namespace

Resources::Resources(std::shared_ptr<Context> shared_context, const Limits& limits)
    : context(std::move(shared_context)),
      budget{device_budget(*context, limits), host_budget(limits)},
      device(std::make_shared<Pool>(context, Pool::Kind::device, budget.device_bytes)),
      pinned(std::make_shared<Pool>(context, Pool::Kind::pinned, budget.host_bytes)),
      tables(device->acquire(sizeof(ColorTables))) {
  const Stream stream = make_stream(*context, Priority::normal);
  const ContextGuard guard(*context);
  check(cudaMemcpyAsync(tables.get(), &cudaintra::color_tables(), sizeof(ColorTables),
                        cudaMemcpyHostToDevice, stream.get()),
        "uploading tables");
  check(cudaStreamSynchronize(stream.get()), "uploading tables");
}

}  // namespace cudaintra::cuda
