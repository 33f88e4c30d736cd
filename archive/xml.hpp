// The documents of a package, which are untrusted. Prefixes vary, so elements go by local name.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "archive/uuid.hpp"

namespace cudaintra::archive {

/// An element. One that is absent has no name, text or children.
class XmlNode {
 public:
  explicit XmlNode(pugi::xml_node node) : node_(node) {}

  explicit operator bool() const { return !node_.empty(); }
  [[nodiscard]] std::string_view name() const;
  /// As the element itself declares it, which a root must.
  [[nodiscard]] std::string_view own_namespace() const;
  /// Without the white space around it.
  [[nodiscard]] std::string text() const;

  /// By its local name in lower case, since writers differ in that. Empty if it is absent.
  [[nodiscard]] std::string attribute(std::string_view wanted) const;
  /// The children and the text between them, which has no name and is its own `characters`.
  [[nodiscard]] std::vector<XmlNode> contents() const;
  [[nodiscard]] std::string_view characters() const { return node_.value(); }

  [[nodiscard]] XmlNode operator[](std::string_view child) const;
  [[nodiscard]] XmlNode descendant(std::string_view wanted) const;
  /// All of them, if no name is given.
  [[nodiscard]] std::vector<XmlNode> children(std::string_view wanted = {}) const;
  /// A child's text. Throws Error if it is no UUID.
  [[nodiscard]] Uuid uuid(std::string_view child) const;

 private:
  pugi::xml_node node_;
};

class XmlDocument {
 public:
  /// In UTF-8, UTF-16 or Latin-1. Throws Error.
  explicit XmlDocument(Bytes text);
  /// Also throws Error if the file cannot be read.
  static XmlDocument load(const std::string& path);

  [[nodiscard]] XmlNode root() const { return XmlNode(document_.document_element()); }

 private:
  pugi::xml_document document_;
};

}  // namespace cudaintra::archive
