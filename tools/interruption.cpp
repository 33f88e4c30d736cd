#include "tools/interruption.hpp"

#include <csignal>

namespace cudaintra::tool {
namespace {

std::atomic<bool> is_interrupted = false;
std::atomic<int> caught = 0;

void on_signal(int number) {
  caught = number;
  is_interrupted = true;
}

}  // namespace

const std::atomic<bool>& catch_interruption() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  return is_interrupted;
}

int interrupted_status() {
  return is_interrupted ? 128 + caught : 0;
}

}  // namespace cudaintra::tool
