// Runs the real `cudaintra` program.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/process.hpp"

namespace cudaintra::test {

using Words = std::vector<std::string>;

inline ProgramResult cudaintra(Words words) {
  words.insert(words.begin(), CUDAINTRA_COMMAND);
  return run_program(words);
}

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

inline void expect_failure(const ProgramResult& result, int exit_code, const std::string& cause) {
  EXPECT_EQ(result.exit_code, exit_code) << cause;
  EXPECT_TRUE(has(result.err, cause));
  EXPECT_EQ(result.out, "");
}

}  // namespace cudaintra::test
