#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "actors/feeds/export/export.hpp"

namespace vitrine::feeds {

/// One format. It walks a product's wire format, which holds only the fields in use, in order.
class format_writer {
 public:
  virtual ~format_writer() = default;

  virtual void begin(std::string_view /*catalog*/, std::string& /*out*/) {}
  virtual void add(std::string_view serialised, std::string& out) = 0;
  virtual void end(std::string& /*out*/) {}
};

std::unique_ptr<format_writer> make_rss_writer();
std::unique_ptr<format_writer> make_csv_writer(const export_columns& columns);
std::unique_ptr<format_writer> make_jsonl_writer();

/// Whether a spreadsheet might run a cell that holds `text`.
inline bool starts_formula(std::string_view text) {
  const char first = text.empty() ? ' ' : text.front();
  return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r';
}

}  // namespace vitrine::feeds
