// What the subcommands of `cudaintra` share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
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

/// Options, as `--name value` or `--name=value`, flags and operands, in any order. Everything after
/// `--` is an operand.
class Arguments {
 public:
  /// Throws UsageError unless the words hold only known options, and each operand once. The last
  /// may be repeated if its name ends in "...".
  Arguments(Words words, std::initializer_list<std::string_view> known_options,
            std::initializer_list<std::string_view> operand_names,
            std::initializer_list<std::string_view> known_flags = {});

  [[nodiscard]] bool has(std::string_view name) const { return options_.contains(name); }
  [[nodiscard]] std::string_view option(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] unsigned number(std::string_view name, unsigned fallback, unsigned most) const;
  [[nodiscard]] std::string operand(size_t index) const { return std::string(operands_[index]); }
  [[nodiscard]] Words operands() const { return operands_; }

 private:
  std::map<std::string_view, std::string_view> options_;
  std::vector<std::string_view> operands_;
};

/// Empty unless the text is a number and nothing else.
std::optional<uint64_t> parse_number(std::string_view text);

inline constexpr int kFailed = 1, kMisused = 2;

/// Subcommands take the words after their name, and return the exit status or throw.
int run_info(Words words);
int run_decode(Words words);
int run_verify(Words words);

}  // namespace cudaintra::tool
