// `cudaintra._core`: the library, films and jobs, as plainly as they can be bound. `_core.pyi`
// describes it.
#include "api/failure.hpp"
#include "python/core/binding.hpp"

namespace cudaintra::python {
namespace {

void raise(std::optional<int> status, const char* message) {
  const nb::object error =
      nb::module_::import_("cudaintra._errors").attr("error_of")(status, text_of(message));
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const Refusal& refusal) {
    raise(refusal.status(), refusal.what());
  } catch (const Error& error) {
    raise(api::status_of(error), error.what());
  } catch (const std::runtime_error& error) {
    raise(std::nullopt, error.what());
  }
}

}  // namespace
}  // namespace cudaintra::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's.
NB_MODULE(_core, module) {
  using namespace cudaintra::python;
  // A tensor may well live until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = cudaintra_version();
  bind_memory(module);
  bind_decoding(module);
  bind_encoding(module);
  bind_films(module);
  bind_jobs(module);
}
