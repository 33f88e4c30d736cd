#pragma once

#include <map>

#include "jobs/record.hpp"

namespace cudaintra::jobs {

/// Puts the records of shares that are read side by side back in the shares' order. What follows a
/// share that never ends is not handed on.
class Turns {
 public:
  explicit Turns(RecordSink sink) : sink_(std::move(sink)) {}

  /// `turn` is the share's index.
  void add(size_t turn, Record record, bool is_last) {
    Held& held = held_[turn];
    held.records.push_back(std::move(record));
    held.is_whole = is_last;
    for (;; held_.erase(current_++)) {
      Held& due = held_[current_];
      for (Record& next : due.records) {
        if (ends_.admit(next)) sink_(std::move(next));
      }
      due.records.clear();
      if (!due.is_whole) return;
    }
  }

 private:
  struct Held {
    std::vector<Record> records;
    bool is_whole = false;
  };

  RecordSink sink_;
  std::map<size_t, Held> held_;
  size_t current_ = 0;
  TrackEnds ends_;
};

}  // namespace cudaintra::jobs
