#include "tools/interruption.hpp"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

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

void explain_lost_pages() {
  std::signal(SIGBUS, [](int) {
    constexpr std::string_view kMessage =
        "cudaintra: a large image's file has become shorter, or cannot be read\n";
    std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(1);
  });
}

int interrupted_status() {
  return is_interrupted ? 128 + caught : 0;
}

}  // namespace cudaintra::tool
