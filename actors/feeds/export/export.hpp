#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "messages/product.pb.h"

// Products as a feed. Every format loads back to the same products with no mapping.

namespace vitrine::feeds {

enum class export_format {
  /// Google's RSS 2.0.
  rss,
  /// Under Google's names. It is safe in a spreadsheet: no cell starts a formula.
  csv,
  /// A product on each line, as the API shows it.
  jsonl,
};

/// What the header of a CSV export must provide for, gathered in a first pass over the same products.
class export_columns {
 public:
  void add(const pb::Product& product);

  /// By field number. The id is always in use.
  bool has_field(int number) const { return number == pb::Product::kIdFieldNumber || fields_[number]; }

  const std::set<std::string, std::less<>>& attributes() const { return attributes_; }

  /// Whether a spreadsheet might take some value for a formula.
  bool has_formula() const { return has_formula_; }

 private:
  std::bitset<pb::Product::kAttributesFieldNumber + 1> fields_;
  std::set<std::string, std::less<>> attributes_;
  bool has_formula_ = false;
  std::string serialised_;
};

class format_writer;

/// Appends a file to `out` piece by piece: `begin`, `add` for each product, then `end`.
class product_writer {
 public:
  /// Only CSV needs `columns`, and it leaves out whatever they lack.
  product_writer(export_format format, const export_columns& columns);
  product_writer(product_writer&& other) noexcept;
  product_writer& operator=(product_writer&& other) noexcept;
  ~product_writer();

  void begin(std::string_view catalog, std::string& out);
  void add(const pb::Product& product, std::string& out);
  void end(std::string& out);

 private:
  std::unique_ptr<format_writer> format_;
  std::string serialised_;
};

}  // namespace vitrine::feeds
