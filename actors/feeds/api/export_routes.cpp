#include <fmt/format.h>

#include "actors/catalog/api/product_filter.hpp"
#include "actors/feeds/api/routes.hpp"
#include "actors/feeds/export/export.hpp"

namespace vitrine::feeds {
namespace {

constexpr std::size_t export_chunk_bytes = 512 * config::kib;

struct export_kind {
  std::string_view name;
  export_format format;
  const char* content_type;
  const char* extension;
};

constexpr export_kind export_kinds[] = {
    {"jsonl", export_format::jsonl, "application/x-ndjson", "jsonl"},
    {"rss", export_format::rss, "application/rss+xml; charset=utf-8", "xml"},
    {"csv", export_format::csv, "text/csv; charset=utf-8", "csv"},
};

/// Writes a catalog out piece by piece, as it was when the export began.
class catalog_export {
 public:
  catalog_export(const catalog::catalog_reader& reader, catalog::product_filter filter, export_format format)
      : walk_(reader, {}), filter_(std::move(filter)), format_(format) {}

  result<bool> produce(std::string& chunk) {
    if (!writer_) {
      writer_.emplace(format_, VITRINE_TRY(columns()));
      writer_->begin(walk_.reader().name(), chunk);
    }
    while (chunk.size() < export_chunk_bytes) {
      if (!VITRINE_TRY(next())) {
        writer_->end(chunk);
        return false;
      }
      writer_->add(product_, chunk);
    }
    return true;
  }

 private:
  result<bool> next() {
    while (VITRINE_TRY(walk_.next())) {
      if (filter_.admits(walk_)) {
        VITRINE_TRY(from_bytes(walk_.merged().bytes(), product_));
        catalog::drop_unusable_sale(product_);
        return true;
      }
    }
    return false;
  }

  /// A table needs its header first, which takes a pass of its own.
  result<export_columns> columns() {
    export_columns in_use;
    if (format_ == export_format::rss || format_ == export_format::jsonl)
      return in_use;
    while (VITRINE_TRY(next()))
      in_use.add(product_);
    walk_.rewind();
    return in_use;
  }

  catalog::product_walk walk_;
  catalog::product_filter filter_;
  export_format format_;
  std::optional<product_writer> writer_;
  pb::Product product_;
};

result<gateway::response> export_catalog(const cluster::services& services, const gateway::call& call) {
  const auto reader = VITRINE_TRY(catalog::open_catalog(services, call));
  const auto name = call.query_value("format").value_or(export_kinds[0].name);
  const auto* kind = std::ranges::find(export_kinds, name, &export_kind::name);
  if (kind == std::end(export_kinds))
    return fail(errc::invalid, fmt::format("There is no export format \"{}\"", name),
                "Use jsonl, rss or csv");
  auto filter = VITRINE_TRY(catalog::product_filter::read(call, reader, /*eligible_by_default=*/true));
  auto answer = gateway::streamed_response(
      kind->content_type,
      std::bind_front(&catalog_export::produce,
                      std::make_shared<catalog_export>(reader, std::move(filter), kind->format)));
  answer.headers.emplace_back("Content-Disposition",
                              fmt::format("attachment; filename=\"{}.{}\"", reader.name(), kind->extension));
  return answer;
}

}  // namespace

std::vector<gateway::route> export_routes(const cluster::services& services) {
  auto query = catalog::product_filter::parameters();
  query.emplace_back("format");
  return {{.method = "GET",
           .pattern = "/v1/catalogs/{catalog}/export",
           .access = gateway::access::tenant,
           .query = query,
           .summary = "Export the eligible, merged products as a feed",
           .handle = catalog::query_handler(services, export_catalog)}};
}

}  // namespace vitrine::feeds
