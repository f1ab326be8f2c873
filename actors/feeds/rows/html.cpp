#include "actors/feeds/rows/html.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include <fmt/format.h>
#include <gumbo.h>

namespace vitrine::feeds {
namespace {

constexpr std::size_t max_html_bytes = 512 * 1024;
constexpr std::size_t max_html_depth = 256;

template <class... Tags>
bool is_any_of(GumboTag tag, Tags... tags) {
  return ((tag == tags) || ...);
}

bool may_be_left_open(GumboTag tag) {
  return is_any_of(tag, GUMBO_TAG_P, GUMBO_TAG_LI, GUMBO_TAG_DT, GUMBO_TAG_DD, GUMBO_TAG_TR, GUMBO_TAG_TD,
                   GUMBO_TAG_TH, GUMBO_TAG_OPTION);
}

bool is_block(GumboTag tag) {
  return is_any_of(tag, GUMBO_TAG_P, GUMBO_TAG_DIV, GUMBO_TAG_BR, GUMBO_TAG_HR, GUMBO_TAG_LI, GUMBO_TAG_UL,
                   GUMBO_TAG_OL, GUMBO_TAG_DT, GUMBO_TAG_DD, GUMBO_TAG_TR, GUMBO_TAG_TABLE, GUMBO_TAG_H1,
                   GUMBO_TAG_H2, GUMBO_TAG_H3, GUMBO_TAG_H4, GUMBO_TAG_H5, GUMBO_TAG_H6, GUMBO_TAG_PRE,
                   GUMBO_TAG_BLOCKQUOTE, GUMBO_TAG_SECTION, GUMBO_TAG_ARTICLE, GUMBO_TAG_HEADER,
                   GUMBO_TAG_FOOTER, GUMBO_TAG_FIGCAPTION, GUMBO_TAG_SUMMARY);
}

bool is_unseen(GumboTag tag) {
  return is_any_of(tag, GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE, GUMBO_TAG_TITLE, GUMBO_TAG_IFRAME,
                   GUMBO_TAG_NOSCRIPT, GUMBO_TAG_SVG);
}

bool is_cell(GumboTag tag) {
  return is_any_of(tag, GUMBO_TAG_TD, GUMBO_TAG_TH);
}

/// Takes everything up to and including `mark`, which is in lower case, off `html`.
void skip_past(std::string_view mark, std::string_view& html) {
  const auto found = std::ranges::search(html, mark, {}, to_lower);
  html.remove_prefix(found.end() - html.begin());
}

/// Takes the rest of a tag off `html`, and says whether it ended in "/>".
bool skip_tag(std::string_view& html) {
  std::size_t at = 0;
  for (; at < html.size() && html[at] != '>'; ++at)
    if ((html[at] == '"' || html[at] == '\'') && at > 0 && html[at - 1] == '=')
      at = std::min(html.find(html[at], at + 1), html.size() - 1);
  const bool is_self_closing = at > 0 && html[at - 1] == '/';
  html.remove_prefix(std::min(at + 1, html.size()));
  return is_self_closing;
}

/// Follows the nesting of elements, and errs towards counting one as still open.
void track_nesting(GumboTag tag, bool closes, std::vector<GumboTag>& open) {
  while (closes && !open.empty() && open.back() != tag && may_be_left_open(open.back()))
    open.pop_back();
  if (!open.empty() && open.back() == tag && (closes || may_be_left_open(tag)))
    open.pop_back();
  if (!closes && !is_any_of(tag, GUMBO_TAG_BR, GUMBO_TAG_HR))
    open.push_back(tag);
}

/// The text of `html` with only the bare tags of its blocks, or nothing if they nest too deeply. Gumbo has no
/// limits of its own: it takes quadratic time over deep elements, unclosed inline ones and long lists of
/// attributes, and it is built with assertions. So it is shown nothing else.
std::optional<std::string> outline_of(std::string_view html) {
  std::string outline;
  std::vector<GumboTag> open;
  for (auto at = html.find('<'); at != std::string_view::npos; at = html.find('<')) {
    outline += html.substr(0, at);
    html.remove_prefix(at + 1);
    if (html.starts_with('!') || html.starts_with('?')) {
      skip_past(html.starts_with("!--") ? "-->" : ">", html);
      continue;
    }
    const bool closes = html.starts_with('/');
    const auto rest = html.substr(closes ? 1 : 0);
    if (rest.empty() || !is_letter(rest.front())) {
      outline += "&lt;";
      continue;
    }
    const auto name = rest.substr(0, rest.find_first_of(" \t\n\f\r/>"));
    const auto tag = gumbo_tagn_enum(name.data(), name.size());
    const bool is_self_closing = skip_tag(html);
    if (is_unseen(tag) && !closes && !is_self_closing) {
      skip_past(fmt::format("</{}", gumbo_normalized_tagname(tag)), html);
      skip_tag(html);
    } else if (is_block(tag) || is_cell(tag)) {
      outline += fmt::format("<{}{}>", closes ? "/" : "", gumbo_normalized_tagname(tag));
      track_nesting(tag, closes, open);
      if (open.size() > max_html_depth)
        return std::nullopt;
    }
  }
  return outline.append(html);
}

/// Adds a gap between words or lines. Gaps in a row make one, the widest.
void add_gap(char gap, std::string& out) {
  if (out.empty() || out.back() == '\n')
    return;
  if (out.back() == ' ')
    out.pop_back();
  out += gap;
}

void add_words(std::string_view text, std::string& out) {
  while (!text.empty()) {
    const bool is_no_break = text.starts_with("\u00a0");
    if (is_no_break || static_cast<unsigned char>(text.front()) <= ' ')
      add_gap(' ', out);
    else
      out += text.front();
    text.remove_prefix(is_no_break ? 2 : 1);
  }
}

std::string visible_text(const GumboNode& root) {
  std::string text;
  // A null stands for the end of a block.
  std::vector<const GumboNode*> pending{&root};
  while (!pending.empty()) {
    const auto* node = pending.back();
    pending.pop_back();
    if (node == nullptr) {
      add_gap('\n', text);
    } else if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
      add_words(node->v.text.text, text);
    } else if (node->type == GUMBO_NODE_ELEMENT) {
      const auto& element = node->v.element;
      if (is_block(element.tag)) {
        add_gap('\n', text);
        pending.push_back(nullptr);
      } else if (is_cell(element.tag)) {
        add_gap(' ', text);
      }
      for (auto i = element.children.length; i > 0; --i)
        pending.push_back(static_cast<const GumboNode*>(element.children.data[i - 1]));
    }
  }
  return std::string(trim(text));
}

}  // namespace

reading<std::string> strip_html(std::string_view html) {
  if (html.find_first_of("<&") == std::string_view::npos)
    return std::string(html);
  const auto outline = html.size() <= max_html_bytes ? outline_of(html) : std::nullopt;
  if (!outline)
    return flawed("html_too_complex", html,
                  fmt::format("keeps its HTML, which is over {} KiB or nested over {} deep. Simplify it.",
                              max_html_bytes / 1024, max_html_depth));
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const auto destroy = [&](GumboOutput* output) { gumbo_destroy_output(&options, output); };
  const std::unique_ptr<GumboOutput, decltype(destroy)> page(
      gumbo_parse_with_options(&options, outline->data(), outline->size()), destroy);
  return visible_text(*page->root);
}

}  // namespace vitrine::feeds
