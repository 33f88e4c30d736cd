#pragma once

#include <cstdint>

/// T.800 Table A.2, and T.814 Annex A for CAP and CPF.
namespace cudaintra::j2k::marker {

inline constexpr uint16_t kSoc = 0xFF4F;
inline constexpr uint16_t kCap = 0xFF50;
inline constexpr uint16_t kSiz = 0xFF51;
inline constexpr uint16_t kCod = 0xFF52;
inline constexpr uint16_t kCoc = 0xFF53;
inline constexpr uint16_t kTlm = 0xFF55;
inline constexpr uint16_t kPlm = 0xFF57;
inline constexpr uint16_t kPlt = 0xFF58;
inline constexpr uint16_t kCpf = 0xFF59;
inline constexpr uint16_t kQcd = 0xFF5C;
inline constexpr uint16_t kQcc = 0xFF5D;
inline constexpr uint16_t kRgn = 0xFF5E;
inline constexpr uint16_t kPoc = 0xFF5F;
inline constexpr uint16_t kPpm = 0xFF60;
inline constexpr uint16_t kPpt = 0xFF61;
inline constexpr uint16_t kCom = 0xFF64;
/// T.801 A.3.10.
inline constexpr uint16_t kNlt = 0xFF76;
inline constexpr uint16_t kSot = 0xFF90;
inline constexpr uint16_t kSop = 0xFF91;
inline constexpr uint16_t kEph = 0xFF92;
inline constexpr uint16_t kSod = 0xFF93;
inline constexpr uint16_t kEoc = 0xFFD9;

/// These reserved markers stand alone, with no length (A.1.3).
constexpr bool is_bare(uint16_t code) {
  return code >= 0xFF30 && code <= 0xFF3F;
}

/// The segments of T.801 that change how samples are decoded, from DCO to ATK.
constexpr bool is_part2(uint16_t code) {
  return code >= 0xFF70 && code <= 0xFF79;
}

}  // namespace cudaintra::j2k::marker
