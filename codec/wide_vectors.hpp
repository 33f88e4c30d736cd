#pragma once

/// Compiles a function, with all that it calls, a second time for x86 processors that have AVX2.
/// The loader picks one, which is too early for a sanitizer.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__) && defined(__OPTIMIZE__)
#define WIDE_VECTORS __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define WIDE_VECTORS
#endif
