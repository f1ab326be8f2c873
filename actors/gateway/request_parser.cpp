#include "actors/gateway/request_parser.hpp"

#include <algorithm>
#include <limits>

#include <absl/strings/ascii.h>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

namespace vitrine::gateway {

namespace beast = boost::beast;
namespace http = beast::http;

class request_parser::beast_parser final : public http::basic_parser<true> {
 public:
  request_head head;
  std::span<char> room;
  /// Any other coding would leave the body's end in doubt between us and a proxy.
  bool unknown_coding = false;

  /// Beast's own limits are lifted, since the caller's depend on the settings and the route.
  beast_parser() {
    header_limit(std::numeric_limits<std::uint32_t>::max());
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  status consume(std::string_view& bytes) {
    beast::error_code failure;
    if (!bytes.empty())
      bytes.remove_prefix(put(boost::asio::const_buffer(bytes.data(), bytes.size()), failure));
    if (failure && failure != http::error::need_more && failure != http::error::need_buffer)
      return fail(errc::invalid, "The request is not valid HTTP/1.1: " + failure.message());
    return {};
  }

 private:
  using text = beast::string_view;
  using outcome = beast::error_code;

  void on_request_impl(http::verb, text method, text target, int version, outcome&) override {
    head.method = method;
    head.target = target;
    head.http_1_0 = version == 10;
  }

  void on_field_impl(http::field field, text name, text value, outcome&) override {
    if (is_header_done())
      return;
    if (field == http::field::expect)
      head.expects_continue = !head.http_1_0 && beast::iequals(value, "100-continue");
    if (field == http::field::transfer_encoding && (head.http_1_0 || !beast::iequals(value, "chunked")))
      unknown_coding = true;
    absl::AsciiStrToLower(&head.headers.emplace_back(name, value).first);
  }

  std::size_t on_chunk_body_impl(std::uint64_t, text bytes, outcome& failure) override {
    const auto size = std::min(bytes.size(), room.size());
    std::copy_n(bytes.data(), size, room.data());
    room = room.subspan(size);
    if (size < bytes.size())
      failure = http::error::need_buffer;
    return size;
  }

  // A body with a Content-Length goes from the socket to its buffer without passing through here.
  std::size_t on_body_impl(text, outcome&) override { return 0; }
  void on_response_impl(int, text, int, outcome&) override {}
  void on_header_impl(outcome&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, outcome&) override {}
  void on_chunk_header_impl(std::uint64_t, text, outcome&) override {}
  void on_finish_impl(outcome&) override {}
};

request_parser::request_parser() : parser_(std::make_unique<beast_parser>()) {}

request_parser::~request_parser() = default;

result<std::optional<request_head>> request_parser::parse_head(std::string_view& bytes) {
  VITRINE_TRY(parser_->consume(bytes));
  if (!parser_->is_header_done())
    return std::nullopt;
  if (parser_->unknown_coding)
    return fail(errc::invalid, "The request's Transfer-Encoding is not supported",
                "Send a Content-Length, or chunked alone over HTTP/1.1");
  if (!parser_->chunked())
    parser_->head.content_length = parser_->content_length().value_or(0);
  parser_->head.keep_alive = parser_->keep_alive();
  return std::optional(std::move(parser_->head));
}

result<bool> request_parser::parse_chunks(std::string_view& bytes, std::span<char>& room) {
  parser_->eager(true);
  parser_->room = room;
  VITRINE_TRY(parser_->consume(bytes));
  room = parser_->room;
  return parser_->is_done();
}

std::string_view reason_phrase(int status) {
  return http::obsolete_reason(http::int_to_status(status));
}

}  // namespace vitrine::gateway
