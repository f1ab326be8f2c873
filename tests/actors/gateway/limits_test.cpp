#include <thread>

#include "tests/actors/gateway/served.hpp"

namespace vitrine::test {
namespace {

using testing::HasSubstr;

using Limits = Served;

constexpr const char* expect_header = "Expect: 100-continue\r\n";

TEST_F(Limits, BodyAtTheLimitPassesAndOneByteMoreDoesNot) {
  settings.max_body_bytes = 100'000;
  const std::string body(100'000, 'x');
  const auto chunked = http_head("POST /echo", chunked_header) + http_chunk(body);
  EXPECT_EQ(ask(http_request("POST /echo", body)).status, 200);
  EXPECT_EQ(ask(chunked + http_chunk("")).body.size(), body.size());
  EXPECT_EQ(ask(http_request("POST /echo", body + "x")).status, 413);
  EXPECT_EQ(ask(chunked + http_chunk("x") + http_chunk("")).status, 413);
}

TEST_F(Limits, HeadersAtTheLimitPassAndOneByteMoreDoesNot) {
  const auto sized = [](std::size_t bytes) {
    return http_head("GET /healthz",
                     "X: " + std::string(bytes - http_head("GET /healthz", "X: \r\n").size(), 'x') + "\r\n");
  };
  EXPECT_EQ(ask(sized(settings.max_header_bytes)).status, 200);
  EXPECT_EQ(ask(sized(settings.max_header_bytes + 1)).status, 431);
  EXPECT_EQ(ask(http_head("POST /echo", chunked_header) + "1;" + std::string(100'000, 'x')).status, 413);
}

TEST_F(Limits, RefusalReachesAClientThatSendsItsWholeBodyFirst) {
  EXPECT_EQ(ask(http_request("POST /echo", std::string(64 * config::mib, 'x'))).status, 413);
}

TEST_F(Limits, ContinueIsSentOnlyOnceKeyAndLimitsHavePassed) {
  EXPECT_EQ(ask(http_head("POST /echo", expect_header + length_header(2), "wrong")).status, 401);
  EXPECT_EQ(ask(http_head("POST /echo", expect_header + length_header(config::gib))).status, 413);
  wire_client client(port());
  EXPECT_EQ(client.exchange(http_head("POST /echo", expect_header + length_header(2))).status, 100);
  EXPECT_EQ(client.exchange("ab").body, "ab");
}

TEST_F(Limits, CallsPastTheLimitAreRefusedWhileHealthChecksAnswer) {
  settings.max_calls_in_flight = 1;
  wire_client waiting(port());
  waiting.send(http_head("POST /held"));
  const auto reply = held.get_future().get();
  const auto refused = ask(http_head("POST /echo"));
  EXPECT_EQ(refused.status, 429);
  EXPECT_TRUE(refused.headers.contains("retry-after"));
  EXPECT_EQ(ask(http_head("GET /healthz")).status, 200);
  reply.send(status());
  EXPECT_EQ(waiting.receive().status, 200);
  EXPECT_EQ(waiting.exchange(http_head("POST /echo")).status, 200);
}

TEST_F(Limits, BodiesShareOneMemoryBudget) {
  settings.max_buffered_bytes = 1000;
  wire_client first(port());
  ASSERT_EQ(first.exchange(http_head("POST /echo", expect_header + length_header(600))).status, 100);
  EXPECT_THAT(ask(http_request("POST /echo", std::string(401, 'x'))).body,
              HasSubstr("http.max_buffered_bytes"));
  EXPECT_EQ(ask(http_request("POST /echo", std::string(400, 'x'))).status, 200);
}

TEST_F(Limits, ConnectionPastTheLimitIsToldWhyOrGivenItsHealthCheck) {
  settings.max_connections = 1;
  wire_client first(port());
  ASSERT_EQ(first.exchange(http_head("POST /echo")).status, 200);
  wire_client second(port());
  EXPECT_EQ(second.exchange(http_head("POST /echo")).status, 503);
  EXPECT_TRUE(second.ended());
  EXPECT_EQ(ask(http_head("GET /readyz")).status, 200);
}

TEST_F(Limits, SilentAndIdleConnectionsAreClosed) {
  settings.header_timeout_ms = 500;
  settings.idle_timeout_ms = 20;
  wire_client silent(port());
  wire_client idle(port());
  ASSERT_EQ(idle.exchange(http_head("POST /echo")).status, 200);
  EXPECT_TRUE(idle.ended());
  EXPECT_TRUE(silent.ended());
}

TEST_F(Limits, TricklingHeadersOrBodyTimesOut) {
  settings.header_timeout_ms = 500;
  settings.body_timeout_ms = 100;
  for (const auto& start :
       {std::string("GET /healthz HTTP/1.1\r\nX: "), http_head("POST /echo", length_header(2000))}) {
    wire_client client(port());
    client.send(start);
    while (!client.readable(10))
      client.send("x");
    EXPECT_EQ(client.receive().status, 408);
  }
}

TEST_F(Limits, StoppingRefusesNewCallsAndWaitsForThoseInFlight) {
  wire_client waiting(port());
  waiting.send(http_head("POST /held"));
  const auto reply = held.get_future().get();
  server->refuse_new_calls();
  const std::jthread stopping([&] { server->stop(); });
  EXPECT_EQ(ask(http_head("POST /echo")).status, 503);
  EXPECT_EQ(ask(http_head("GET /readyz")).status, 503);
  reply.send(status());
  auto answer = waiting.receive();
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.headers["connection"], "close");
}

TEST_F(Limits, CallThatOutlastsTheShutdownIsCutOffAndMayStillBeAnswered) {
  settings.shutdown_timeout_ms = 0;
  wire_client waiting(port());
  waiting.send(http_head("POST /held"));
  const auto reply = held.get_future().get();
  server.reset();
  reply.send(status());
  EXPECT_TRUE(waiting.ended());
}

}  // namespace
}  // namespace vitrine::test
