#pragma once
#include <cstdlib>
inline unsigned tune(const char* name, unsigned value) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : value;
}
