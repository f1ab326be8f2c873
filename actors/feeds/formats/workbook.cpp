#include "actors/feeds/formats/workbook.hpp"

#include <map>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "actors/feeds/formats/archive.hpp"
#include "actors/feeds/formats/table.hpp"
#include "actors/feeds/formats/worksheet.hpp"

namespace vitrine::feeds {
namespace {

/// Each costs a walk through the archive.
constexpr std::size_t max_sheets_searched = 64;

/// For the parts of a workbook that say everything in start tags.
class tag_handler final : public xml_handler {
 public:
  explicit tag_handler(std::function<status(const xml_element&)> take) : take_(std::move(take)) {}

  status open(const xml_element& element) override { return take_(element); }
  status text(std::string_view /*piece*/) override { return {}; }
  status close() override { return {}; }

 private:
  std::function<status(const xml_element&)> take_;
};

class shared_strings_handler final : public xml_handler {
 public:
  shared_strings_handler(workbook_lookups& lookups, std::size_t room_bytes, const config::feed_limits& limits)
      : lookups_(lookups), room_bytes_(room_bytes), limits_(limits) {}

  status open(const xml_element& element) override {
    if (in_string_)
      value_.open(element.name);
    else
      in_string_ = element.name == "si";
    return {};
  }

  status text(std::string_view piece) override {
    value_.text(piece);
    if (value_.size() > limits_.max_row_bytes)
      return past_limit("A string of the workbook has too many bytes", "max_row_bytes",
                        limits_.max_row_bytes);
    return {};
  }

  status close() override {
    if (!in_string_ || value_.close())
      return {};
    in_string_ = false;
    const std::string_view text = value_.take();
    if (lookups_.strings.size() + text.size() + lookups_.string_ends.size() * sizeof(std::size_t) >
        room_bytes_)
      return too_much_to_look_up("The workbook's strings", limits_);
    lookups_.string_ends.push_back(lookups_.strings.append(text).size());
    return {};
  }

 private:
  workbook_lookups& lookups_;
  std::size_t room_bytes_;
  const config::feed_limits& limits_;
  cell_text value_;
  bool in_string_ = false;
};

class workbook_reader {
 public:
  workbook_reader(const feed_file& file, unpack_budget& budget, record_sink& sink)
      : file_(file), budget_(budget), limits_(budget.limits()), sink_(sink) {}

  status read() {
    VITRINE_TRY(read_sheet_list());
    VITRINE_TRY(read_relationships());
    if (!styles_part_.empty())
      VITRINE_TRY(read_styles());
    shared_strings_handler strings(lookups_, limits_.max_lookup_bytes - held_bytes_, limits_);
    if (!strings_part_.empty())
      VITRINE_TRY(parse_part(strings_part_, strings));

    const header_place header = VITRINE_TRY(find_header());
    table_writer table(sink_);
    std::size_t rows = 0;
    worksheet_handler sheet(lookups_, limits_, [&](const record& row) -> result<bool> {
      if (rows++ >= header.rows_above)
        VITRINE_TRY(table.add(row));
      return true;
    });
    return parse_part(header.part, sheet);
  }

 private:
  struct visible_sheet {
    std::string relationship;
    std::string part;
  };

  struct header_place {
    std::string part;
    std::size_t rows_above = 0;
    /// The sink's score, and when that is zero, how many cells the row has.
    std::pair<unsigned, std::size_t> rank;
  };

  status parse_part(std::string_view part, xml_handler& handler) {
    const auto zip = VITRINE_TRY(archive_reader::open_zip(file_, budget_));
    while (const auto name = VITRINE_TRY(zip->next())) {
      if (!absl::EqualsIgnoreCase(*name, std::string(part)))
        continue;
      peeked_stream stream(*zip);
      const std::string_view head = VITRINE_TRY(stream.peek());
      text_window window = VITRINE_TRY(text_window::open(stream, head, {}));
      return parse_xml(window, limits_, handler);
    }
    return fail(errc::invalid, fmt::format("The workbook lacks its part \"{}\"", excerpt(part)),
                "Save it again");
  }

  status parse_tags(std::string_view part, std::function<status(const xml_element&)> take) {
    tag_handler handler(std::move(take));
    return parse_part(part, handler);
  }

  status read_sheet_list() {
    return parse_tags(workbook_part, [&](const xml_element& tag) {
      if (tag.name == "workbookPr" && !tag.attribute("date1904").empty())
        lookups_.dates_from_1904 = tag.attribute("date1904") == "1" || tag.attribute("date1904") == "true";
      if (tag.name == "sheet" && !tag.attribute("state").ends_with("idden") &&
          sheets_.size() < max_sheets_searched)
        sheets_.push_back({std::string(tag.attribute("id")), {}});
      return status();
    });
  }

  status read_relationships() {
    return parse_tags("xl/_rels/workbook.xml.rels", [&](const xml_element& tag) {
      const std::string_view target = tag.attribute("Target");
      const std::string_view type = tag.attribute("Type");
      std::string part =
          target.starts_with('/') ? std::string(target.substr(1)) : fmt::format("xl/{}", target);
      const auto sheet = std::ranges::find(sheets_, tag.attribute("Id"), &visible_sheet::relationship);
      if (type.ends_with("/sharedStrings"))
        strings_part_ = std::move(part);
      else if (type.ends_with("/styles"))
        styles_part_ = std::move(part);
      else if (type.ends_with("/worksheet") && sheet != sheets_.end())
        sheet->part = std::move(part);
      return status();
    });
  }

  status read_styles() {
    constexpr std::size_t bytes_per_style = 64;
    std::map<std::uint32_t, number_format> defined;
    bool in_cell_styles = false;
    return parse_tags(styles_part_, [&](const xml_element& tag) -> status {
      const std::uint32_t id = workbook_index(tag.attribute("numFmtId"));
      if (tag.name == "cellXfs" || tag.name == "cellStyleXfs")
        in_cell_styles = tag.name == "cellXfs";
      if (tag.name == "numFmt")
        defined.emplace(id, number_format::from_code(tag.attribute("formatCode")));
      else if (tag.name == "xf" && in_cell_styles)
        lookups_.styles.push_back(defined.contains(id) ? defined[id] : number_format::built_in(id));
      held_bytes_ = (defined.size() + lookups_.styles.size()) * bytes_per_style;
      if (held_bytes_ > limits_.max_lookup_bytes)
        return too_much_to_look_up("The workbook's styles", limits_);
      return {};
    });
  }

  result<header_place> find_header() {
    header_place best;
    for (const visible_sheet& sheet : sheets_) {
      if (sheet.part.empty() || best.rank.first > 0)
        continue;
      std::size_t rows = 0;
      worksheet_handler first_rows(lookups_, limits_, [&](const record& row) -> result<bool> {
        const unsigned score = score_as_header(row.cells, sink_);
        const std::pair rank(score, score > 0 ? 0 : row.cells.size());
        if (rank > best.rank)
          best = {sheet.part, rows, rank};
        return ++rows < max_rows_to_header;
      });
      VITRINE_TRY(parse_part(sheet.part, first_rows));
    }
    if (best.part.empty())
      return fail(errc::invalid, "The workbook has no visible sheet with anything in it",
                  "To list no products, send a header with no rows");
    return best;
  }

  const feed_file& file_;
  unpack_budget& budget_;
  const config::feed_limits& limits_;
  record_sink& sink_;
  std::vector<visible_sheet> sheets_;
  std::string strings_part_;
  std::string styles_part_;
  workbook_lookups lookups_;
  std::size_t held_bytes_ = 0;
};

}  // namespace

status read_workbook(const feed_file& file, unpack_budget& budget, record_sink& sink) {
  return workbook_reader(file, budget, sink).read();
}

}  // namespace vitrine::feeds
