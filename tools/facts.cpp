#include "tools/facts.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "tools/options.hpp"

namespace cudaintra::tool {

void Facts::start(const char* kind, const std::string& path) {
  if (!as_json_ && !items_.empty()) std::cout << '\n';
  items_.push_back({{"kind", kind}, {"path", path}, {"notes", Json::array()}});
}

void Facts::print(std::string_view name, const std::string& value) const {
  if (!as_json_)
    std::cout << std::left << std::setw(23) << concat(name, ':') << ' ' << printable(value) << '\n';
}

Json& Facts::field(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, ' ', '_');
  return items_.back()[key];
}

void Facts::note(const std::string& text) {
  line("note", text);
  field("notes").push_back(text);
}

void Facts::fail(const std::string& cause) {
  std::cerr << "cudaintra: " << printable(cause) << '\n';
  errors_.push_back(cause);
}

// A name may be in any encoding.
bool Facts::finish() {
  const Json whole{{"ok", errors_.empty()}, {"errors", errors_}, {"items", items_}};
  if (as_json_) std::cout << whole.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  return errors_.empty();
}

}  // namespace cudaintra::tool
