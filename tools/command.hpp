// What the subcommands of `cudaintra` share.
#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cudaintra::tool {

/// The command line is wrong, as opposed to the files that it names.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Words = std::span<const std::string_view>;

/// Options, as `--name value` or `--name=value`, and operands, in any order. Everything after
/// `--` is an operand.
class Arguments {
 public:
  /// Throws UsageError unless the words hold only known options, and each operand once.
  Arguments(Words words, std::initializer_list<std::string_view> known_options,
            std::initializer_list<std::string_view> operand_names);

  [[nodiscard]] std::string_view option(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] unsigned number(std::string_view name, unsigned fallback, unsigned most) const;
  [[nodiscard]] std::string operand(size_t index) const { return std::string(operands_[index]); }

 private:
  std::map<std::string_view, std::string_view> options_;
  std::vector<std::string_view> operands_;
};

/// Subcommands take the words after their name, and fail by throwing.
void run_info(Words words);
void run_decode(Words words);

}  // namespace cudaintra::tool
