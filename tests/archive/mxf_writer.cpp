#include "tests/archive/mxf_writer.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/archive/test_key.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

using Index = MxfLayout::Index;
using Properties = std::map<uint16_t, Data>;

constexpr size_t kKlBytes = 20;
/// An element's key, less its track number.
constexpr const char* kElement = "060e2b34010201010d010301";
constexpr size_t kEntriesPerSegment = 5000;
constexpr uint8_t kHeader = 2, kBody = 3, kFooter = 4;

Data number(uint64_t value, unsigned bytes) {
  Data digits;
  while (bytes-- > 0) digits.push_back(static_cast<uint8_t>(value >> 8 * bytes));
  return digits;
}

Data join(std::initializer_list<Data> parts) {
  Data bytes;
  for (const Data& part : parts) append(bytes, part);
  return bytes;
}

Data klv(const Data& key, const Data& value) {
  return join({key, {0x83}, number(value.size(), 3), value});
}

Data fill(size_t bytes) {
  return klv(from_hex("060e2b34010101020301021001000000"), Data(bytes));
}

Data ratio(unsigned numerator, unsigned denominator) {
  return number(uint64_t{numerator} << 32 | denominator, 8);
}

Data batch(const std::vector<Data>& items) {
  Data bytes = ratio(items.size(), items.empty() ? 0 : items[0].size());
  for (const Data& item : items) append(bytes, item);
  return bytes;
}

Data local_set(const std::string& item, const Properties& properties) {
  Data value;
  for (const auto& [tag, bytes] : properties) {
    append(value, join({number(tag, 2), number(bytes.size(), 2), bytes}));
  }
  return klv(from_hex("060e2b3402530101" + item), value);
}

Data ber_item(const Data& value) {
  return klv({}, value);
}

/// The value of an encrypted triplet (ST 429-6).
Data triplet(const Data& source_key, const Data& source, size_t clear_bytes, uint8_t sequence) {
  const Data key = from_hex(kKeyDigits), iv(16, sequence);
  const auto cut = source.begin() + static_cast<ptrdiff_t>(clear_bytes);
  Data blocks = join({from_hex("4348554b4348554b4348554b4348554b"), {cut, source.end()}, {0}});
  for (uint8_t pad = 1; blocks.size() % 16 != 0; ++pad) blocks.push_back(pad);
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  int size = static_cast<int>(blocks.size());
  EVP_EncryptInit(context, EVP_aes_128_cbc(), key.data(), iv.data());
  EVP_EncryptUpdate(context, blocks.data(), &size, blocks.data(), size);
  EVP_CIPHER_CTX_free(context);
  blocks.insert(blocks.begin() + 16, source.begin(), cut);

  const Data rest =
      join({ber_item(Data(16, 3)), ber_item(number(sequence, 8)), from_hex("83000014")});
  const Data covered = join({iv, blocks, rest});
  const Data seed = join({key, from_hex("00112233445566778899aabbccddeeff")});
  Data code_key(20), code(20);
  SHA1(seed.data(), seed.size(), code_key.data());
  HMAC(EVP_sha1(), code_key.data(), 16, covered.data(), covered.size(), code.data(), nullptr);
  return join({ber_item(Data(16, 4)), ber_item(number(clear_bytes, 8)), ber_item(source_key),
               ber_item(number(source.size(), 8)), ber_item(join({iv, blocks})), rest, code});
}

class Writer {
 public:
  Writer(const std::vector<Data>& pictures, const MxfLayout& layout)
      : pictures_(pictures),
        layout_(layout),
        units_(pictures.empty() ? layout.sound_units : pictures.size() / layout.elements_per_unit) {
  }

  MxfFile write() && {
    size_t total = 0;
    for (const Data& picture : pictures_) total += picture.size();
    file_.bytes.reserve(total + total / 16);
    file_.bytes.assign(layout_.run_in, 'x');
    const unsigned per_partition = layout_.units_per_partition;
    add_partition(kHeader, true, {}, per_partition == 0);
    for (size_t unit = 0; unit < units_; ++unit) {
      if (per_partition != 0 && unit % per_partition == 0) {
        add_partition(kBody, false, layout_.index == Index::following_partition ? index() : Data(),
                      true);
      }
      add_unit(unit);
    }
    if (!layout_.document.empty())
      add_packet(from_hex("060e2b34010201010d01030117010b01"),
                 {layout_.document.begin(), layout_.document.end()});
    for (size_t track = 0; track < layout_.sound.size(); ++track) add_sound_clip(track);
    add_partition(kFooter, layout_.repeats_metadata, index(), false);
    finish();
    return std::move(file_);
  }

 private:
  [[nodiscard]] bool is_clip() const { return layout_.is_clip; }

  [[nodiscard]] Data container() const {
    return join({from_hex("060e2b340401010d0d010301020c"), {layout_.wrapping, 0}});
  }

  [[nodiscard]] Data edit_rate() const {
    return ratio(layout_.edit_rate, layout_.rate_denominator);
  }

  [[nodiscard]] Data descriptor() const {
    if (pictures_.empty()) return {};
    const bool is_square = layout_.aspect_width == 0;
    const unsigned lines = layout_.stored_height * (layout_.frame_layout == 1 ? 2 : 1);
    Properties properties{{0x3001, ratio(layout_.sample_rate, layout_.rate_denominator)},
                          {0x3004, container()},
                          {0x3202, number(layout_.stored_height, 4)},
                          {0x3203, number(layout_.stored_width, 4)},
                          {0x320C, {layout_.frame_layout}},
                          {0x320E, is_square ? ratio(layout_.stored_width, lines)
                                             : ratio(layout_.aspect_width, layout_.aspect_height)}};
    for (const auto& [tag, digits] : layout_.properties) properties[tag] = from_hex(digits);
    return local_set(layout_.is_rgba ? "0d01010101012900" : "0d01010101012800", properties);
  }

  /// All but the picture descriptor.
  [[nodiscard]] Data sets() const {
    std::vector<Data> tags;
    for (const char* item :
         {"0420040101010000", "0420040101020000", "0420040101030000", "0420040101040000",
          "0e20040105030101", "0e20040105030102", "0209030102000000", "0601010406100000",
          "0103040a00000000", "0103070102000000", "0301010203150000", "0402010105000000"}) {
      tags.push_back(
          join({number(0x8001 + tags.size(), 2), from_hex("060e2b340101010e"), from_hex(item)}));
    }
    const Data sequence(16, 7);
    const uint64_t duration = layout_.states_duration ? units_ : UINT64_MAX;
    Data bytes =
        join({klv(from_hex("060e2b34020501010d01020101050100"), batch(tags)),
              local_set("0d01010101013b00",
                        {{0x4803, sequence},
                         {0x4804, from_hex(pictures_.empty() ? "00000000" : "15010801")},
                         {0x4B01, edit_rate()}}),
              local_set("0d01010101010f00", {{0x3C0A, sequence}, {0x0202, number(duration, 8)}})});
    if (layout_.has_stereo_descriptor) append(bytes, local_set("0d01010101016300", {}));
    if (layout_.is_encrypted) {
      const auto id = test_keys().begin()->first.bytes;
      append(bytes, local_set("0d01040102020000", {{0x8007, {id.begin(), id.end()}}}));
    }
    for (size_t track = 0; track < layout_.sound.size(); ++track) append(bytes, sound_sets(track));
    return bytes;
  }

  [[nodiscard]] Data sound_number(size_t track) const {
    return {0x16, static_cast<uint8_t>(layout_.sound.size()),
            static_cast<uint8_t>(layout_.sound[track].is_clip ? 2 : 1),
            static_cast<uint8_t>(track + 1)};
  }

  [[nodiscard]] Data sound_sets(size_t track) const {
    const SoundLayout& sound = layout_.sound[track];
    Data bytes = local_set("0d01010101013b00",
                           {{0x4801, number(10 + track, 4)}, {0x4804, sound_number(track)}});
    std::vector<Data> instances;
    for (const std::string& label : sound.labels) {
      instances.push_back(join({number(track, 8), number(instances.size(), 8)}));
      Data symbol;
      for (const char letter : "ch" + label) append(symbol, number(letter, 2));
      append(bytes, local_set("0d01010101016b00",
                              {{0x3C0A, instances.back()},
                               {0x8009, number(instances.size(), 4)},
                               {0x800A, symbol},
                               {0x800B, {sound.language.begin(), sound.language.end()}}}));
    }
    Properties properties{
        {0x3001, sound.is_clip ? ratio(sound.rate, 1) : edit_rate()},
        {0x3002, number(layout_.states_duration && !sound.is_clip ? units_ : 0, 8)},
        {0x3004, from_hex(sound.is_clip ? "060e2b34040101010d01030102060200"
                                        : "060e2b34040101010d01030102060100")},
        {0x3006, number(10 + track, 4)},
        {0x3D03, ratio(sound.rate, 1)},
        {0x3D07, number(sound.channels, 4)},
        {0x3D0A, number(sound.channels * sound.sample_bytes, 2)},
        {0x8008, batch(instances)}};
    if (sound.assignment != 0)
      properties[0x800C] = join({from_hex("060e2b340401010b040202100301"), {sound.assignment, 0}});
    return join({bytes, local_set("0d01010101014800", properties)});
  }

  [[nodiscard]] uint64_t first_sample(const SoundLayout& sound, size_t unit) const {
    const auto& cycle = sound.cadence;
    if (cycle.empty())
      return std::llround(1.0 * unit * sound.rate * layout_.rate_denominator / layout_.edit_rate);
    return unit / cycle.size() * std::reduce(cycle.begin(), cycle.end()) +
           std::reduce(cycle.begin(), cycle.begin() + static_cast<ptrdiff_t>(unit % cycle.size()));
  }

  void add_sound(size_t unit) {
    for (size_t track = 0; track < layout_.sound.size(); ++track) {
      const SoundLayout& sound = layout_.sound[track];
      if (sound.is_clip) continue;
      const uint64_t first = first_sample(sound, unit);
      const size_t size = add_packet(join({from_hex(kElement), sound_number(track)}),
                                     sound.pcm(first, first_sample(sound, unit + 1) - first));
      file_.sound.push_back({file_.bytes.size() - size, size});
    }
  }

  void add_sound_clip(size_t track) {
    const SoundLayout& sound = layout_.sound[track];
    if (!sound.is_clip) return;
    stream_offset_ = 0;
    add_partition(kBody, false, {}, true, 3 + track);
    add_packet(join({from_hex(kElement), sound_number(track)}),
               sound.pcm(0, first_sample(sound, units_)));
  }

  [[nodiscard]] Data segment(size_t start, size_t count, size_t unit_bytes) const {
    std::vector<Data> entries;
    for (size_t i = 0; unit_bytes == 0 && i < count; ++i) {
      entries.push_back(join({{0, 0, 0x80}, number(unit_offsets_[start + i], 8)}));
    }
    return local_set("0d01020101100100", {{0x3F05, number(unit_bytes, 4)},
                                          {0x3F0A, batch(entries)},
                                          {0x3F0B, edit_rate()},
                                          {0x3F0C, number(start, 8)},
                                          {0x3F0D, number(count, 8)}});
  }

  /// Of the units that have none yet.
  Data index() {
    if (layout_.index == Index::constant) return segment(0, units_, stream_offset_ / units_);
    Data bytes;
    while (layout_.index != Index::none && indexed_ < unit_offsets_.size()) {
      const size_t count = std::min(unit_offsets_.size() - indexed_, kEntriesPerSegment);
      append(bytes, segment(indexed_, count, 0));
      indexed_ += count;
    }
    return bytes;
  }

  void add_partition(uint8_t kind, bool has_metadata, const Data& index_bytes, bool has_essence,
                     size_t stream = 1) {
    std::vector<Data> containers;
    if (layout_.is_encrypted) containers.push_back(from_hex("060e2b34040101070d010301020b0100"));
    if (!layout_.is_encrypted && !pictures_.empty()) containers.push_back(container());
    if (!layout_.sound.empty()) containers.push_back(from_hex("060e2b34040101010d01030102060100"));
    const Data metadata = has_metadata ? join({sets(), descriptor(), fill(200)}) : Data();
    const uint64_t offset = file_.bytes.size() - layout_.run_in;
    append(
        file_.bytes,
        klv(join({from_hex("060e2b34020501010d01020101"), {kind, 4, 0}}),
            join({from_hex("0001000300000001"), number(offset, 8),
                  number(partitions_.empty() ? 0 : partitions_.back(), 8), number(0, 8),
                  number(metadata.size(), 8), number(index_bytes.size(), 8),
                  number(index_bytes.empty() ? 0 : 2, 4),
                  number(has_essence ? stream_offset_ : 0, 8), number(has_essence ? stream : 0, 4),
                  from_hex("060e2b34040101010d01020101010100"), batch(containers)})));
    partitions_.push_back(offset);
    if (layout_.has_system_items) append(file_.bytes, fill(33));
    if (kind == kHeader)
      file_.descriptor = {file_.bytes.size() + sets().size(), descriptor().size()};
    append(file_.bytes, metadata);
    if (!index_bytes.empty()) file_.last_index = {file_.bytes.size(), index_bytes.size()};
    append(file_.bytes, index_bytes);
  }

  /// Returns the size of the packet's value.
  size_t add_packet(const Data& key, const Data& value) {
    const Data stored =
        layout_.is_encrypted ? triplet(key, value, layout_.clear_bytes, ++packets_) : value;
    append(file_.bytes,
           klv(layout_.is_encrypted ? from_hex("060e2b34020401070d010301027e0100") : key, stored));
    return stored.size();
  }

  void add_unit(size_t unit) {
    Data& bytes = file_.bytes;
    if (is_clip() && unit == 0) {
      size_t total = 0;
      for (const Data& picture : pictures_) total += picture.size();
      append(bytes, join({from_hex(layout_.wrapping == 2 ? "060e2b34010201010d01030115010901"
                                                         : "060e2b34010201010d01030115010801"),
                          {0x88},
                          number(total, 8)}));
    }
    const size_t start = bytes.size();
    unit_offsets_.push_back(stream_offset_);
    if (layout_.has_system_items) {
      append(bytes, klv(from_hex("060e2b34020501010d01030104010100"), Data(57, 1)));
    }
    if (layout_.sound_comes_first) add_sound(unit);
    for (size_t i = 0; i < layout_.elements_per_unit && !pictures_.empty(); ++i) {
      const Data& picture = pictures_[unit * layout_.elements_per_unit + i];
      if (is_clip()) append(bytes, picture);
      const size_t size = is_clip()
                              ? picture.size()
                              : add_packet(from_hex("060e2b34010201010d01030115010801"), picture);
      file_.pictures.push_back({bytes.size() - size, size});
    }
    if (!layout_.sound_comes_first) add_sound(unit);
    if (layout_.has_system_items) append(bytes, fill(11));
    stream_offset_ += bytes.size() - start;
  }

  void finish() {
    constexpr size_t kFooterField = kKlBytes + 24;
    Data entries;
    for (const uint64_t offset : partitions_) {
      std::ranges::copy(number(partitions_.back(), 8),
                        &file_.bytes[layout_.run_in + offset + kFooterField]);
      append(entries, join({number(1, 4), number(offset, 8)}));
    }
    if (!layout_.has_random_index) return;
    append(entries, number(kKlBytes + entries.size() + 4, 4));
    append(file_.bytes, klv(from_hex("060e2b34020501010d01020101110100"), entries));
  }

  const std::vector<Data>& pictures_;
  const MxfLayout& layout_;
  size_t units_;
  MxfFile file_;
  std::vector<uint64_t> partitions_, unit_offsets_;
  uint64_t stream_offset_ = 0;
  size_t indexed_ = 0;
  uint8_t packets_ = 0;
};

}  // namespace

Data SoundLayout::pcm(uint64_t first, uint64_t count, std::vector<unsigned> picked) const {
  for (unsigned channel = picked.empty() ? 0 : channels; channel < channels; ++channel)
    picked.push_back(channel);
  Data bytes;
  bytes.reserve(count * picked.size() * sample_bytes);
  for (uint64_t sample = first; sample < first + count; ++sample) {
    for (const unsigned channel : picked) {
      const uint64_t value = (sample + uint64_t{7919} * seed) * 17 + channel + 1;
      for (unsigned i = 0; i < sample_bytes; ++i)
        bytes.push_back(static_cast<uint8_t>(value >> 8 * i));
    }
  }
  return bytes;
}

Data from_hex(std::string_view digits) {
  Data bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    bytes.push_back(std::stoi(std::string(digits.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

void append(Data& to, const Data& bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

MxfFile write_mxf(const std::vector<Data>& pictures, const MxfLayout& layout) {
  return Writer(pictures, layout).write();
}

std::vector<Data> numbered_codestreams(size_t count, bool sizes_vary) {
  static const Data model = opj_encode(make_picture({.width = 52, .height = 34}, 1), "-n 2 -r 30");
  const auto after_siz = model.begin() + 4 + model[5];
  std::vector<Data> codestreams;
  for (size_t i = 0; i < count; ++i) {
    const std::string text = std::to_string(1000000 + i) + std::string(sizes_vary ? i % 7 : 0, '.');
    codestreams.push_back(join({{model.begin(), after_siz},
                                {0xFF, 0x64},
                                number(4 + text.size(), 2),
                                {0, 1},
                                {text.begin(), text.end()},
                                {after_siz, model.end()}}));
  }
  return codestreams;
}

std::vector<Data> in_pairs(const std::vector<Data>& fields) {
  std::vector<Data> pairs;
  for (size_t i = 0; i + 1 < fields.size(); i += 2)
    pairs.push_back(join({fields[i], fields[i + 1]}));
  return pairs;
}

std::vector<Data> NamedLayout::elements(size_t frames) const {
  const std::vector<Data> codestreams = numbered_codestreams(
      frames * elements_per_frame * codestreams_per_element, layout.index != Index::constant);
  return codestreams_per_element == 2 ? in_pairs(codestreams) : codestreams;
}

std::vector<NamedLayout> mxf_layouts() {
  return {
      {"op_atom", {.wrapping = 1}},
      {"as02", {.index = Index::following_partition, .units_per_partition = 5}},
      {"op1a",
       {.sound = {{}},
        .units_per_partition = 4,
        .has_system_items = true,
        .has_random_index = false,
        .repeats_metadata = true}},
      {"constant", {.index = Index::constant, .units_per_partition = 5}},
      {"unindexed", {.states_duration = false, .index = Index::none}},
      {"run_in", {.states_duration = false, .units_per_partition = 5, .run_in = 100}},
      {"clip", {.wrapping = 2, .is_clip = true}},
      {"unlabelled_clip", {.wrapping = 1, .is_clip = true}},
      {"stereo", {.elements_per_unit = 2, .sample_rate = 50, .has_stereo_descriptor = true}, 1, 2},
      {"interop_stereo", {.wrapping = 1, .elements_per_unit = 2, .sample_rate = 50}, 1, 2},
      {"i1", {.wrapping = 3, .elements_per_unit = 2, .frame_layout = 1}, 1, 2},
      {"i2", {.wrapping = 4, .stored_height = 68}, 2, 1},
      {"f1", {.wrapping = 5, .edit_rate = 50, .sample_rate = 50, .frame_layout = 1}, 1, 2},
      {"unlabelled_pairs", {.wrapping = 1, .frame_layout = 1}, 2, 1},
      {"unlabelled_fields",
       {.wrapping = 1, .edit_rate = 50, .sample_rate = 50, .frame_layout = 1},
       1,
       2},
  };
}

}  // namespace cudaintra::test
