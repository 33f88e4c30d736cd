#include "archive/package/packing_list.hpp"

#include <sstream>

#include "archive/xml.hpp"

namespace cudaintra::archive {

PackingList PackingList::load(const std::string& path) {
  const XmlDocument document = XmlDocument::load(path);
  PackingList list{{}, static_cast<bool>(document.root()["Signature"])};
  for (const XmlNode asset : document.root()["AssetList"].children("Asset")) {
    uint64_t size = 0;
    const bool has_size = static_cast<bool>(std::istringstream(asset["Size"].text()) >> size);
    // Such as http://www.w3.org/2001/04/xmlenc#sha256.
    const std::string method = asset["HashAlgorithm"].attribute("algorithm");
    list.assets.push_back({asset.uuid("Id"), has_size ? std::optional(size) : std::nullopt,
                           method.empty() ? "sha1" : method.substr(method.find('#') + 1),
                           from_base64(asset["Hash"].text())});
  }
  return list;
}

}  // namespace cudaintra::archive
