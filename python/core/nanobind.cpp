// nanobind's own library, from where its Python package is installed.
#include <nb_combined.cpp>  // NOLINT(bugprone-suspicious-include)
