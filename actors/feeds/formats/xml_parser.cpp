#include "actors/feeds/formats/xml_parser.hpp"

#include <mutex>
#include <vector>

#include <fmt/format.h>
#include <libxml/parser.h>

#include "actors/feeds/formats/limits.hpp"

namespace vitrine::feeds {
namespace {

constexpr std::size_t xml_chunk_bytes = 32 * config::kib;

/// libxml2 compares each attribute of a tag with every other, so a tag has a tighter limit than a row.
constexpr std::size_t max_tag_bytes = 256 * config::kib;

std::string_view as_view(const xmlChar* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

std::string_view as_view(const xmlChar* text, std::ptrdiff_t size) {
  return {reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)};
}

class push_parser {
 public:
  push_parser(const config::feed_limits& limits, xml_handler& handler, std::uint64_t first_line)
      : limits_(limits), handler_(handler), lines_before_(first_line - 1) {
    static std::once_flag initialised;
    std::call_once(initialised, xmlInitParser);
    xmlSAXHandler events{};
    events.initialized = XML_SAX2_MAGIC;
    events.startElementNs = on_open;
    events.endElementNs = on_close;
    events.characters = events.ignorableWhitespace = events.cdataBlock = on_text;
    events.entityDecl = on_entity;
    events.serror = on_error;
    context_ = xmlCreatePushParserCtxt(&events, this, nullptr, 0, nullptr);
    // No entity can be declared, so NOENT only resolves "&amp;" in attributes. The limits that HUGE lifts
    // give way to the node's own. The text is UTF-8 by now, whatever it declares.
    xmlCtxtUseOptions(context_, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE | XML_PARSE_IGNORE_ENC);
  }

  push_parser(const push_parser&) = delete;
  push_parser& operator=(const push_parser&) = delete;

  ~push_parser() {
    xmlFreeDoc(context_->myDoc);
    xmlFreeParserCtxt(context_);
  }

  status push(std::string_view chunk) {
    xmlParseChunk(context_, chunk.data(), static_cast<int>(chunk.size()), 0);
    VITRINE_TRY(outcome_);
    const auto waiting = static_cast<std::size_t>(context_->input->end - context_->input->cur);
    if (waiting > limits_.max_row_bytes)
      return row_too_large(line(), limits_);
    if (waiting > max_tag_bytes &&
        (context_->instate == XML_PARSER_START_TAG || context_->instate == XML_PARSER_DTD))
      return fail(errc::too_large,
                  fmt::format("The XML tag at line {} has over {} bytes", line(), max_tag_bytes),
                  "Put long values in elements, not in attributes");
    // The parser keeps every distinct name, also of elements that are no columns.
    if (static_cast<std::uint64_t>(xmlDictSize(context_->dict)) > 2 * limits_.max_columns + 1024)
      return too_many_columns(line(), limits_);
    return {};
  }

  status finish() {
    finishing_ = true;
    xmlParseChunk(context_, nullptr, 0, 1);
    if (outcome_ && (depth_ > 0 || context_->wellFormed == 0))
      return malformed(line(), "the document is not whole");
    return outcome_;
  }

 private:
  static push_parser& self(void* parser) { return *static_cast<push_parser*>(parser); }

  static void on_open(void* parser, const xmlChar* name, const xmlChar* prefix, const xmlChar* space,
                      int /*namespace_count*/, const xmlChar** /*namespaces*/, int attribute_count,
                      int defaulted_count, const xmlChar** attributes) {
    push_parser& p = self(parser);
    p.attributes_.clear();
    // Each is five pointers: name, prefix, namespace, and the two ends of the value.
    for (int i = 0; i < attribute_count - defaulted_count; ++i, attributes += 5)
      p.attributes_.push_back(
          {as_view(attributes[0]), as_view(attributes[3], attributes[4] - attributes[3])});
    p.run([&] { return p.open({as_view(name), as_view(prefix), as_view(space), p.attributes_, p.line()}); });
  }

  static void on_close(void* parser, const xmlChar* /*name*/, const xmlChar* /*prefix*/,
                       const xmlChar* /*space*/) {
    --self(parser).depth_;
    self(parser).run([&] { return self(parser).handler_.close(); });
  }

  static void on_text(void* parser, const xmlChar* text, int size) {
    self(parser).run([&] { return self(parser).handler_.text(as_view(text, size)); });
  }

  static void on_entity(void* parser, const xmlChar* name, int /*type*/, const xmlChar* /*public_id*/,
                        const xmlChar* /*system_id*/, xmlChar* /*content*/) {
    self(parser).run([&]() -> status {
      return fail(errc::invalid,
                  fmt::format("The XML declares the entity \"{}\" at line {}, and entities are not expanded",
                              excerpt(as_view(name)), self(parser).line()),
                  "Write its text in place");
    });
    xmlStopParser(self(parser).context_);
  }

  static void on_error(void* parser, xmlErrorPtr problem) {
    if (problem->level < XML_ERR_ERROR || problem->code == XML_WAR_NS_URI)
      return;
    push_parser& p = self(parser);
    p.run([&]() -> status {
      const auto* message = reinterpret_cast<const xmlChar*>(problem->message);
      return p.malformed(p.line(), excerpt(as_view(message)), problem->code);
    });
  }

  /// Keeps the first error, after which the rest of the chunk is parsed to no effect.
  template <class Step>
  void run(const Step& step) {
    if (!outcome_) [[unlikely]]
      return;
    if (status done = step(); !done) [[unlikely]]
      outcome_ = std::move(done);
  }

  status open(const xml_element& element) {
    if (++depth_ > limits_.max_nesting)
      return nested_too_deep(element.line, limits_);
    // Each prefix is looked up among all the namespaces in scope, which take two entries each.
    if (element.attributes.size() + static_cast<std::size_t>(context_->nsNr / 2) > limits_.max_columns)
      return too_many_columns(element.line, limits_);
    return handler_.open(element);
  }

  std::uint64_t line() const { return lines_before_ + static_cast<std::uint32_t>(context_->input->line); }

  tl::unexpected<error> malformed(std::uint64_t at_line, std::string_view why, int code = 0) const {
    if (finishing_ && depth_ > 0)
      return fail(errc::invalid,
                  fmt::format("The XML is cut short or not well-formed at line {}: {}", at_line,
                              code == XML_ERR_DOCUMENT_END ? "an element is never closed" : why),
                  "Send the whole file");
    const bool is_ampersand = code == XML_ERR_UNDECLARED_ENTITY || code == XML_WAR_UNDECLARED_ENTITY ||
                              code == XML_ERR_ENTITYREF_SEMICOL_MISSING;
    return fail(
        errc::invalid, fmt::format("The XML is not well-formed at line {}: {}", at_line, why),
        is_ampersand ? R"(Write "&" as "&amp;", or put the text in a CDATA section)" : "Correct the file");
  }

  const config::feed_limits& limits_;
  xml_handler& handler_;
  std::uint64_t lines_before_;
  xmlParserCtxtPtr context_ = nullptr;
  std::vector<xml_attribute> attributes_;
  std::uint64_t depth_ = 0;
  bool finishing_ = false;
  status outcome_;
};

}  // namespace

std::string_view xml_element::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &xml_attribute::name);
  return found == attributes.end() ? std::string_view() : found->value;
}

status parse_xml(text_window& window, const config::feed_limits& limits, xml_handler& handler) {
  // Templates often leave a blank line above the declaration, which changes nothing of the meaning.
  const std::string_view blanks = window.text().substr(0, window.text().find('<'));
  if (without_blanks(blanks).empty())
    window.consume(blanks.size(), count_line_breaks(blanks));

  push_parser parser(limits, handler, window.line());
  for (;;) {
    const std::string_view text = window.text();
    for (std::size_t at = 0; at < text.size(); at += xml_chunk_bytes) {
      VITRINE_TRY(parser.push(text.substr(at, xml_chunk_bytes)));
      if (handler.has_enough())
        return {};
    }
    if (window.is_last())
      return parser.finish();
    window.consume(text.size(), count_line_breaks(text));
    VITRINE_TRY(window.extend());
  }
}

}  // namespace vitrine::feeds
