#include "actors/feeds/formats/xml_feed.hpp"

#include <map>
#include <tuple>

#include <fmt/format.h>
#include <re2/re2.h>

#include "actors/feeds/formats/xml_item.hpp"

namespace vitrine::feeds {
namespace {

std::string_view parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// The shape of a document in which no item has been found, to suggest where they are.
class xml_outline {
 public:
  void note(const std::string& path, std::size_t attributes) {
    ++elements_;
    if (const auto known = shapes_.find(path); known != shapes_.end()) {
      ++known->second.count;
    } else if (shapes_.size() < max_paths && path.size() < max_path_bytes) {
      shapes_[path] = {.count = 1, .fields = attributes, .has_children = false};
      if (const auto parent = shapes_.find(parent_of(path)); parent != shapes_.end()) {
        ++parent->second.fields;
        parent->second.has_children = true;
      }
    }
  }

  bool has(std::string_view path) const { return shapes_.contains(path); }

  bool is_ample() const { return elements_ > 100'000; }

  /// Of the elements below `within`, the one that repeats and has the most fields. Empty if none has fields.
  std::string likely_items(std::string_view within) const {
    static const RE2 about_the_feed(
        "(rss|RDF)/(channel|(channel/)?(image|textInput|textinput|skipHours|skipDays|items|link|cloud)(/"
        ".*)?)|"
        "feed/(author|contributor|link|category|generator|title|subtitle|rights)(/.*)?");
    std::string best;
    std::tuple<bool, bool, std::size_t> best_rank;
    for (const auto& [path, shape] : shapes_) {
      const std::tuple rank(shape.has_children && shape.count > 1, shape.fields > 2, shape.fields);
      if (shape.fields > 0 && rank > best_rank && parent_of(path).starts_with(within) &&
          !parent_of(path).empty() && !RE2::FullMatch(path, about_the_feed)) {
        best = path;
        best_rank = rank;
      }
    }
    return best;
  }

 private:
  static constexpr std::size_t max_paths = 4096;
  static constexpr std::size_t max_path_bytes = 1024;

  struct element_shape {
    std::uint64_t count = 0;
    std::size_t fields = 0;
    bool has_children = false;
  };

  std::map<std::string, element_shape, std::less<>> shapes_;
  std::uint64_t elements_ = 0;
};

/// Finds the items and hands their events on.
class xml_feed_handler final : public xml_handler {
 public:
  xml_feed_handler(const format_options& options, record_sink& sink)
      : setting_(plain_item_path(options.item_path)), item_(options.limits, sink) {
    static const RE2 prefix("[^/:]*:");
    RE2::GlobalReplace(&setting_, prefix, "");
  }

  status open(const xml_element& element) override {
    if (item_.is_open())
      return item_.open(element);
    if (path_.empty())
      choose_path(element.name);
    else
      path_.push_back('/');
    path_.append(element.name);
    if (path_ == wanted_) {
      found_ = true;
      return item_.open(element);
    }
    if (!found_)
      outline_.note(path_, element.attributes.size());
    return {};
  }

  status text(std::string_view piece) override { return item_.is_open() ? item_.text(piece) : status(); }

  status close() override {
    if (item_.is_open())
      VITRINE_TRY(item_.close());
    if (!item_.is_open())
      path_.resize(parent_of(path_).size());
    return {};
  }

  bool has_enough() const override { return wanted_.empty() && outline_.is_ample(); }

  /// A document without items is an empty feed only if their place is there and holds nothing like them.
  status check_found() const {
    const std::string_view place = parent_of(wanted_);
    if (found_ || (outline_.has(place) && outline_.likely_items(place).empty()) ||
        (setting_.empty() && root_ == "rss" && outline_.likely_items({}).empty()))
      return {};
    const std::string likely = outline_.likely_items({});
    return fail(errc::invalid,
                wanted_.empty()
                    ? fmt::format("The XML is neither RSS nor Atom: its root is <{}>", excerpt(root_))
                    : fmt::format("The XML has no items at \"{}\"", excerpt(wanted_)),
                likely.empty() ? "Set the feed's `item_path` to the path of a product's element"
                               : fmt::format("Set the feed's `item_path`, probably to \"{}\"", likely));
  }

 private:
  void choose_path(std::string_view root) {
    root_ = root;
    if (setting_ == root_ || setting_.starts_with(root_ + '/'))
      wanted_ = setting_;
    else if (!setting_.empty())
      wanted_ = root_ + '/' + setting_;
    else if (root == "rss")
      wanted_ = "rss/channel/item";
    else if (root == "feed")
      wanted_ = "feed/entry";
    else if (root == "RDF")
      wanted_ = "RDF/item";
  }

  std::string setting_;
  std::string root_;
  /// The items' path from the root, or empty when it is not known.
  std::string wanted_;
  std::string path_;
  bool found_ = false;
  xml_item item_;
  xml_outline outline_;
};

}  // namespace

status read_xml(text_window& window, const format_options& options, record_sink& sink) {
  xml_feed_handler handler(options, sink);
  VITRINE_TRY(parse_xml(window, options.limits, handler));
  return handler.check_found();
}

}  // namespace vitrine::feeds
