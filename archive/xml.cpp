#include "archive/xml.hpp"

#include "archive/byte_source.hpp"
#include "archive/limits.hpp"
#include "archive/sequence/names.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

class DepthCheck final : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& /*node*/) override { return depth() < kMaxXmlDepth; }
};

}  // namespace

std::string_view XmlNode::name() const {
  const std::string_view full = node_.type() == pugi::node_element ? node_.name() : "";
  return full.substr(full.find(':') + 1);
}

std::string_view XmlNode::own_namespace() const {
  const std::string full = node_.name();
  const size_t colon = full.find(':');
  const std::string declaration =
      colon == std::string::npos ? "xmlns" : "xmlns:" + full.substr(0, colon);
  return node_.attribute(declaration.c_str()).value();
}

std::string XmlNode::text() const {
  constexpr const char* kSpace = " \t\r\n";
  std::string joined;
  for (const pugi::xml_node piece : node_.children()) joined += piece.value();
  joined.erase(joined.find_last_not_of(kSpace) + 1);
  return joined.erase(0, joined.find_first_not_of(kSpace));
}

std::string XmlNode::attribute(std::string_view wanted) const {
  for (const pugi::xml_attribute attribute : node_.attributes()) {
    const std::string full = attribute.name();
    if (lower_case(full.substr(full.find(':') + 1)) == wanted) return attribute.value();
  }
  return "";
}

std::vector<XmlNode> XmlNode::contents() const {
  std::vector<XmlNode> found;
  for (const pugi::xml_node node : node_.children()) found.emplace_back(node);
  return found;
}

XmlNode XmlNode::operator[](std::string_view child) const {
  return XmlNode(node_.find_child([child](auto node) { return XmlNode(node).name() == child; }));
}

XmlNode XmlNode::descendant(std::string_view wanted) const {
  return XmlNode(node_.find_node([wanted](auto node) { return XmlNode(node).name() == wanted; }));
}

std::vector<XmlNode> XmlNode::children(std::string_view wanted) const {
  std::vector<XmlNode> found;
  for (const pugi::xml_node node : node_.children()) {
    const std::string_view local = XmlNode(node).name();
    if (wanted.empty() ? !local.empty() : local == wanted) found.emplace_back(node);
  }
  return found;
}

Uuid XmlNode::uuid(std::string_view child) const {
  const auto id = Uuid::parse((*this)[child].text());
  if (!id) fail(Fault::damaged, name(), " has no UUID as its ", child);
  return *id;
}

// pugixml expands no entity but XML's own five, and so would pass a declared one on as its name.
XmlDocument::XmlDocument(Bytes text) {
  const pugi::xml_parse_result result = document_.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_doctype | pugi::parse_ws_pcdata);
  if (!result)
    fail(Fault::damaged, "its XML is broken at byte ", result.offset, ": ", result.description());
  for (const pugi::xml_node node : document_.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos) {
      fail(Fault::unsupported, "its XML declares entities, which are not expanded");
    }
  }
  if (DepthCheck check; !document_.traverse(check))
    fail(Fault::over_limit, "its XML is nested more than ", kMaxXmlDepth, " deep");
}

XmlDocument XmlDocument::load(const std::string& path) {
  return XmlDocument(load_document(path).bytes());
}

}  // namespace cudaintra::archive
