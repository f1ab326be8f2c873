#include "actors/gateway/connection.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "actors/gateway/guarded.hpp"
#include "cluster/platform/platform.hpp"

namespace vitrine::gateway {
namespace {

/// Large enough that the hop to a worker costs nothing beside the copy, and small enough to stay in cache.
constexpr std::size_t upload_block_bytes = 512 * config::kib;
constexpr std::size_t chunked_body_step_bytes = 16 * config::kib;
constexpr std::uint64_t surplus_timeout_ms = 1000;

error stopped_waiting() {
  return {errc::unavailable, "The node stopped before the call ended"};
}

responder responder_for(const visit& guest, const handoff<response>& answer) {
  return {guest.request, [answer](response given) { answer.give(std::move(given)); }};
}

bool is_empty_object(std::string body) {
  std::erase_if(body, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return body.empty() || body == "{}";
}

struct stream_piece {
  std::string bytes;
  bool more = false;
};

}  // namespace

/// What a worker touches during an upload. The socket fills one block while the sink takes the other.
struct connection::upload {
  std::unique_ptr<upload_sink> sink;
  std::optional<fingerprinter> fingerprint;
  std::array<std::vector<char>, 2> blocks;

  status write(std::string_view bytes) {
    if (fingerprint)
      fingerprint->add_body(bytes);
    return bytes.empty() ? status() : sink->write(bytes);
  }
};

connection::connection(asio::ip::tcp::socket socket, const connection_context& context, bool surplus)
    : context_(context),
      surplus_(surplus),
      bell_{asio::steady_timer(socket.get_executor(), asio::steady_timer::time_point::max())},
      channel_(std::move(socket), context.tls) {}

void connection::abandon() {
  bell_.abandoned = true;
  bell_.timer.cancel();
  channel_.close();
}

template <class Work>
auto connection::start_on_worker(Work work) {
  handoff<decltype(work())> outcome;
  context_.workers.post([outcome, work = std::move(work)] { outcome.give(guarded(work)); });
  return outcome;
}

template <class T>
task<result<T>> connection::await_worker(handoff<result<T>> outcome) {
  auto given = co_await outcome.take(bell_);
  if (!given)
    co_return fail(stopped_waiting());
  co_return std::move(*given);
}

void connection::release_on_worker(std::shared_ptr<void> object) {
  context_.workers.post([object = std::move(object)] {});
}

std::uint64_t connection::header_timeout_ms() const {
  return std::min(context_.settings.header_timeout_ms, surplus_ ? surplus_timeout_ms : UINT64_MAX);
}

void connection::allow_body_time() {
  channel_.allow(surplus_ ? surplus_timeout_ms : context_.settings.body_timeout_ms,
                 context_.settings.min_bytes_per_second);
}

task<void> connection::serve() {
  channel_.allow(header_timeout_ms());
  if (!co_await channel_.handshake())
    co_return;
  while (co_await reader_.await_request()) {
    if (!co_await serve_request()) {
      allow_body_time();
      co_await channel_.finish();
      co_return;
    }
    channel_.allow(context_.settings.idle_timeout_ms);
  }
}

response connection::failure_response(const error& why) const {
  if (!channel_.timed_out())
    return problem_response(why);
  return problem_response({errc::invalid, "The request arrived too slowly, so nothing was changed",
                           "Send it again without pausing"},
                          408);
}

task<bool> connection::serve_request() {
  channel_.allow(header_timeout_ms());
  auto head = co_await reader_.read_head(context_.settings.max_header_bytes);
  framing_ = head ? framing{.http_1_0 = head->http_1_0, .keep_alive = head->keep_alive} : framing{};
  head_only_ = head && head->method == "HEAD";
  expects_continue_ = head && head->expects_continue;

  auto& desk = context_.desk;
  visit guest;
  if (head)
    guest = desk.receive(std::move(*head), surplus_);
  else if (head.error().code == errc::too_large)
    guest = desk.turn_away(problem_response(head.error(), 431));
  else
    guest = desk.turn_away(failure_response(head.error()));

  response answer;
  if (guest.refusal)
    answer = std::move(*guest.refusal);
  else
    answer = co_await (guest.served->body == body_kind::upload ? run_upload(guest) : run_handler(guest));

  reader_.skip_buffered_body();
  if (!reader_.body_done() || surplus_ || desk.closed() || (answer.stream && framing_.http_1_0))
    framing_.keep_alive = false;
  allow_body_time();
  bool sent = false;
  if (answer.stream && has_body(answer.status) && !head_only_) {
    sent = co_await send_stream(guest, answer);
    desk.record(guest, answer);
  } else {
    desk.record(guest, answer);
    sent = co_await send_whole(guest, answer);
  }
  if (answer.stream)
    release_on_worker(std::make_shared<producer>(std::exchange(answer.stream, nullptr)));
  if (!sent)
    channel_.abort();
  co_return sent&& framing_.keep_alive;
}

task<void> connection::ask_for_body() {
  allow_body_time();
  if (expects_continue_ && !reader_.body_done())
    co_await channel_.write("HTTP/1.1 100 Continue\r\n\r\n");
}

task<response> connection::await_answer(handoff<response> answer) {
  auto given = co_await answer.take(bell_);
  co_return given ? std::move(*given) : problem_response(stopped_waiting());
}

task<status> connection::read_whole_body(visit& guest) {
  auto& body = guest.request->body;
  co_await ask_for_body();
  while (!reader_.body_done()) {
    const auto held = body.size();
    body.resize(guest.request->content_length.value_or(held + chunked_body_step_bytes));
    const auto size = co_await reader_.read_body(std::span(body).subspan(held));
    if (!size)
      co_return fail(size.error());
    body.resize(held + *size);
    if (auto fits = guest.check_body_size(body.size()); !fits)
      co_return fits;
  }
  if (guest.served->body == body_kind::none && !is_empty_object(body))
    co_return fail(unwanted_body());
  co_return status();
}

task<response> connection::run_handler(visit& guest) {
  if (const auto read = co_await read_whole_body(guest); !read)
    co_return failure_response(read.error());
  if (guest.fingerprint) {
    guest.fingerprint->add_body(guest.request->body);
    guest.request->fingerprint = guest.fingerprint->finish();
  }
  const handoff<response> answer;
  run_guarded(guest.served->handle, responder_for(guest, answer));
  co_return co_await await_answer(answer);
}

task<status> connection::pump(visit& guest, std::shared_ptr<upload> state) {
  auto written = co_await await_worker(
      start_on_worker([state, served = guest.served, request = guest.request]() -> status {
        state->sink = VITRINE_TRY(served->open_upload(*request));
        return {};
      }));
  if (!written)
    co_return written;
  co_await ask_for_body();
  std::optional<handoff<status>> writing;
  std::uint64_t received = 0;
  for (std::size_t turn = 0; !reader_.body_done(); turn ^= 1U) {
    auto& block = state->blocks[turn];
    block.resize(std::min(guest.request->content_length.value_or(upload_block_bytes), upload_block_bytes));
    const auto size = co_await reader_.read_body(block);
    if (writing)
      written = co_await await_worker(*writing);
    if (!written || !size)
      co_return written ? fail(size.error()) : written;
    received += *size;
    if (auto fits = guest.check_body_size(received); !fits)
      co_return fits;
    writing = start_on_worker(
        [state, bytes = std::string_view(block.data(), *size)] { return state->write(bytes); });
  }
  if (writing)
    written = co_await await_worker(*writing);
  co_return written;
}

task<response> connection::run_upload(visit& guest) {
  auto state = std::make_shared<upload>();
  state->fingerprint = std::move(guest.fingerprint);
  const auto pumped = co_await pump(guest, state);
  if (!pumped) {
    release_on_worker(std::move(state));
    co_return failure_response(pumped.error());
  }
  guest.body_room.reset();
  if (state->fingerprint)
    guest.request->fingerprint = state->fingerprint->finish();
  const handoff<response> answer;
  context_.workers.post([state = std::move(state), reply = responder_for(guest, answer)] {
    const auto sink = std::move(state->sink);
    run_guarded([&](const call& request, const responder& to) { sink->finish(request, to); }, reply);
  });
  co_return co_await await_answer(answer);
}

task<bool> connection::send_whole(const visit& guest, const response& answer) {
  const auto head = response_head(answer, *guest.request, framing_);
  const bool with_body = has_body(answer.status) && !head_only_;
  co_return co_await channel_.write(head, with_body ? answer.body : std::string_view());
}

task<bool> connection::send_stream(const visit& guest, response& answer) {
  auto head = response_head(answer, *guest.request, framing_);
  auto source = std::make_shared<producer>(std::exchange(answer.stream, nullptr));
  const auto pull = [this, &source] {
    return start_on_worker([source]() -> result<stream_piece> {
      stream_piece piece;
      piece.more = VITRINE_TRY((*source)(piece.bytes));
      return piece;
    });
  };
  auto next = pull();
  bool sent = true;
  for (bool more = true; more && sent;) {
    const auto piece = co_await await_worker(next);
    if (!piece) {
      answer = problem_response(piece.error());
      sent = !head.empty() && co_await send_whole(guest, answer);
      break;
    }
    more = piece->more;
    if (more)
      next = pull();
    std::string tail;
    if (!framing_.http_1_0 && !piece->bytes.empty()) {
      head += fmt::format("{:x}\r\n", piece->bytes.size());
      tail = "\r\n";
    }
    if (!framing_.http_1_0 && !more)
      tail += "0\r\n\r\n";
    sent = co_await channel_.write(head, piece->bytes, tail);
    head.clear();
  }
  release_on_worker(std::move(source));
  co_return sent;
}

}  // namespace vitrine::gateway
