// The conformance streams and real files, which are other people's and live outside the project.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

namespace cudaintra::test {

std::filesystem::path corpus_path(const std::filesystem::path& name = {});

/// Whether CUDAINTRA_REQUIRE_CORPUS is set.
bool corpus_is_required();

}  // namespace cudaintra::test

/// Skips the test if the corpus lacks this file, or fails it under CUDAINTRA_REQUIRE_CORPUS.
#define NEED_CORPUS(name)                                                  \
  if (!std::filesystem::exists(cudaintra::test::corpus_path(name))) {      \
    ASSERT_FALSE(cudaintra::test::corpus_is_required())                    \
        << "the corpus lacks " << cudaintra::test::corpus_path(name);      \
    GTEST_SKIP() << "no corpus at " << cudaintra::test::corpus_path(name); \
  }                                                                        \
  static_assert(true)
