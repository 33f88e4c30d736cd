#include "jobs/record.hpp"

#include <nlohmann/json.hpp>

namespace cudaintra::jobs {
namespace {

using nlohmann::json;

json pack(const std::optional<archive::FrameRange>& frames) {
  return frames ? json{frames->first, frames->last} : json();
}

std::optional<archive::FrameRange> frames_of(const json& packed) {
  if (packed.is_null()) return std::nullopt;
  return archive::FrameRange{packed.at(0), packed.at(1)};
}

json pack(const FrameTraits& traits) {
  json breaches = json::array();
  for (const auto& [rule, found, is_advice] : traits.conformance.breaches)
    breaches.push_back({rule, found, is_advice});
  return {traits.width,
          traits.height,
          traits.format,
          std::move(breaches),
          json::binary(traits.conformance.parameters),
          traits.most_bytes.value_or(0),
          traits.is_lossy};
}

FrameTraits traits_of(const json& packed) {
  FrameTraits traits{packed.at(0), packed.at(1), packed.at(2)};
  for (const json& breach : packed.at(3))
    traits.conformance.breaches.push_back({breach.at(0), breach.at(1), breach.at(2)});
  traits.conformance.parameters = packed.at(4).get_binary();
  if (packed.at(5) != 0) traits.most_bytes = packed.at(5).get<uint64_t>();
  traits.is_lossy = packed.at(6);
  return traits;
}

json pack(const Record& record) {
  json packed{
      {"place",
       {record.subject, pack(record.frames), record.position, record.label, record.ends_track}},
      {"counts", {record.bytes, record.checksums, record.undecoded_frames}}};
  if (record.new_track)
    packed["track"] = json::array({record.new_track->name, record.new_track->kind});
  for (const auto& [kind, frames, label, cause] : record.problems)
    packed["problems"].push_back({kind, pack(frames), label, cause});
  if (record.traits) packed["traits"] = pack(*record.traits);
  if (record.checksum) packed["md5"] = {record.checksum->bytes, record.checksum->md5};
  if (const auto [written, found, before, after] = record.recoded; before > 0)
    packed["recoded"] = {written, found, before, after};
  return packed;
}

Record record_of(const json& packed) {
  const json &place = packed.at("place"), &counts = packed.at("counts");
  Record record{.subject = place.at(0),
                .frames = frames_of(place.at(1)),
                .position = place.at(2),
                .label = place.at(3),
                .ends_track = place.at(4),
                .bytes = counts.at(0),
                .checksums = counts.at(1),
                .undecoded_frames = counts.at(2)};
  for (const auto& [key, value] : packed.items()) {
    if (key == "track") record.new_track = archive::TrackInfo{value.at(0), value.at(1)};
    if (key == "traits") record.traits = traits_of(value);
    if (key == "md5") record.checksum = Checksum{value.at(0), value.at(1)};
    if (key == "recoded") record.recoded = {value.at(0), value.at(1), value.at(2), value.at(3)};
    if (key != "problems") continue;
    for (const json& problem : value)
      record.problems.push_back(
          {problem.at(0), frames_of(problem.at(1)), problem.at(2), problem.at(3)});
  }
  return record;
}

}  // namespace

std::vector<Share> whole_shares(size_t subjects) {
  std::vector<Share> shares(subjects);
  for (size_t i = 0; i < subjects; ++i) shares[i].subject = i;
  return shares;
}

std::vector<uint8_t> pack(std::span<const Record> records) {
  json list = json::array();
  for (const Record& record : records) list.push_back(pack(record));
  return json::to_msgpack(list);
}

std::vector<Record> unpack(Bytes packed) try {
  std::vector<Record> records;
  for (const json& record : json::from_msgpack(packed.begin(), packed.end()))
    records.push_back(record_of(record));
  return records;
} catch (const json::exception& error) {
  throw std::runtime_error(concat("a worker's records cannot be read: ", error.what()));
}

}  // namespace cudaintra::jobs
