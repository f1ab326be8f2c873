#include <sstream>

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "tests/actors/gateway/served.hpp"
#include "tests/support/files.hpp"

namespace vitrine::test {
namespace {

using gateway::access;
using gateway::call;
using gateway::immediate;
using gateway::responder;
using gateway::response;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Requests = Served;

gateway::handler says(std::string text) {
  return immediate([text = std::move(text)](const call&) { return response{.body = text}; });
}

TEST_F(Requests, PipelinedRequestsAreAnsweredInOrderOnOneConnection) {
  wire_client client(port());
  client.send(http_request("POST /echo", "one") + http_request("POST /nowhere", "two") +
              http_request("POST /echo", "three"));
  auto first = client.receive();
  EXPECT_EQ(first.body, "one");
  EXPECT_EQ(client.receive().status, 404);
  auto third = client.receive();
  EXPECT_EQ(third.body, "three");
  EXPECT_NE(first.headers["x-request-id"], third.headers["x-request-id"]);
}

TEST_F(Requests, ChunkedBodyIsReadHoweverItIsSplit) {
  wire_client client(port());
  const auto request = http_head("POST /echo", chunked_header) + "2;x=y\r\nab\r\n" + http_chunk("cde") +
                       "0\r\nTrailer: 1\r\n\r\n";
  EXPECT_EQ(client.exchange(request).body, "abcde");
  for (const char byte : request) {
    ASSERT_FALSE(client.readable(1));
    client.send({&byte, 1});
  }
  EXPECT_EQ(client.receive().body, "abcde");
}

TEST_F(Requests, HeadGivesTheHeadersOfGet) {
  add("GET", "/a", says("hello"));
  wire_client client(port());
  client.send(http_head("HEAD /a"));
  EXPECT_EQ(client.receive(/*head_only=*/true).headers["content-length"], "5");
  EXPECT_EQ(client.exchange(http_head("GET /a", "Connection: close\r\n")).body, "hello");
  EXPECT_TRUE(client.ended());
}

TEST_F(Requests, WrongMethodIsToldTheRightOnes) {
  add("GET", "/echo", says(""));
  auto answer = ask(http_head("DELETE /echo"));
  EXPECT_EQ(answer.status, 405);
  EXPECT_EQ(answer.headers["allow"], "GET, HEAD, POST");
}

TEST_F(Requests, ErrorsAreProblemsWithTheirStatus) {
  add("POST", "/fail", immediate([](const call& request) {
        return error{static_cast<errc>(std::stoi(request.body)), "Cause", "Cure"};
      }));
  const std::pair<errc, int> cases[] = {{errc::invalid, 400},     {errc::conflict, 409},
                                        {errc::too_large, 413},   {errc::overloaded, 429},
                                        {errc::unavailable, 503}, {errc::disk_full, 507}};
  for (const auto& [code, status] : cases) {
    auto answer = ask(http_request("POST /fail", std::to_string(static_cast<int>(code))));
    EXPECT_EQ(answer.status, status);
    EXPECT_EQ(answer.headers["content-type"], "application/problem+json");
    EXPECT_EQ(answer.headers.contains("retry-after"), status == 429 || status == 503);
    EXPECT_EQ(parsed<pb::Problem>(answer.body).detail(), "Cause. Cure.");
  }
}

TEST_F(Requests, MalformedHttpIsRefusedAndEndsTheConnection) {
  for (const auto& request : {std::string("hello\r\n\r\n"), http_head("POST /echo", "Content-Length: -1\r\n"),
                              http_head("POST /echo", length_header(1) + chunked_header),
                              http_head("POST /echo", "Transfer-Encoding: gzip\r\n"),
                              http_head("POST /echo", chunked_header) + "xyz\r\n"}) {
    wire_client client(port());
    EXPECT_EQ(client.exchange(request).status, 400) << request;
    EXPECT_TRUE(client.ended());
  }
}

TEST_F(Requests, RouteWithoutABodyTakesOnlyAnEmptyObject) {
  add("POST", "/confirm", says("")).body = gateway::body_kind::none;
  EXPECT_EQ(ask(http_request("POST /confirm", "{ }")).status, 200);
  EXPECT_THAT(ask(http_request("POST /confirm", R"({"dry_run":true})")).body, HasSubstr("takes no body"));
}

TEST_F(Requests, HandlerThatThrowsOrForgetsGives500AndOnlyTheFirstAnswerCounts) {
  auto& workers = machine.platform().queries;
  add("GET", "/throws",
      gateway::blocking(workers, [](const call&) -> status { throw std::runtime_error("x"); }));
  add("GET", "/forgets", [](const call&, const responder&) {});
  add("GET", "/twice", gateway::run_on(workers, [](const call&, const responder& reply) {
        reply.send(response{.body = "first"});
        reply.send(response{.body = "second"});
      }));
  wire_client client(port());
  EXPECT_EQ(client.exchange(http_head("GET /twice")).body, "first");
  EXPECT_EQ(client.exchange(http_head("GET /throws")).status, 500);
  EXPECT_EQ(client.exchange(http_head("GET /forgets")).status, 500);
}

TEST_F(Requests, TextInAHeaderStaysInThatHeader) {
  add("GET", "/a",
      immediate([](const call&) { return response{.headers = {{"Location", "/x\r\nOther: 1"}}}; }));
  EXPECT_EQ(ask(http_head("GET /a")).headers["location"], "/x  Other: 1");
}

TEST_F(Requests, EachScopeReachesOnlyItsRoutes) {
  add("GET", "/open", says(""), access::anyone);
  add("GET", "/list", says(""));
  add("GET", "/keys", says(""), access::admin);
  add("PUT", "/{catalog}/{feed}", says(""));
  add("POST", "/{catalog}/{feed}", says(""), access::tenant_or_feed);
  const std::pair<const char*, const char*> statuses_by_key[] = {
      {"GET /open", "200 200 200 200 200 "},     {"GET /list", "200 200 200 403 401 "},
      {"POST /echo", "200 200 403 403 401 "},    {"GET /keys", "200 200 403 403 401 "},
      {"GET /metrics", "200 403 403 403 401 "},  {"PUT /shop/ar", "200 200 403 403 401 "},
      {"POST /shop/ar", "200 200 403 200 401 "}, {"POST /shop/main", "200 200 403 403 401 "},
      {"POST /other/ar", "200 200 403 403 401 "}};
  for (const auto& [line, expected] : statuses_by_key) {
    std::string statuses;
    for (const auto* key : {"operator", "admin", "read", "feed", "wrong"})
      statuses += std::to_string(ask(http_head(line, "", key)).status) + " ";
    EXPECT_EQ(statuses, expected) << line;
  }
  EXPECT_EQ(ask("GET /list HTTP/1.1\r\n\r\n").headers["www-authenticate"], "Bearer");
}

TEST_F(Requests, FingerprintTellsARetryFromAnotherCall) {
  add("POST", "/a/{id}",
      immediate([](const call& request) { return response{.body = request.fingerprint}; }));
  const std::string key = "Idempotency-Key: k\r\n";
  const auto first = ask(http_request("POST /a/1", "x", key)).body;
  EXPECT_EQ(first.size(), 32);
  EXPECT_EQ(ask(http_head("POST /a/1", key + chunked_header) + http_chunk("x") + http_chunk("")).body, first);
  EXPECT_NE(ask(http_request("POST /a/1", "y", key)).body, first);
  EXPECT_NE(ask(http_request("POST /a/2", "x", key)).body, first);
  EXPECT_EQ(ask(http_request("POST /a/1", "x", key + key)).status, 400);
  EXPECT_EQ(ask(http_request("POST /a/1", "x", "Idempotency-Key: " + std::string(256, 'k') + "\r\n")).status,
            400);
}

TEST_F(Requests, ReadinessComesFromTheNode) {
  check_ready = [ready = false]() mutable {
    return gateway::readiness{.ready = std::exchange(ready, true), .details = R"({"effects":"off"})"};
  };
  const auto starting = ask("GET /readyz HTTP/1.1\r\n\r\n");
  EXPECT_EQ(starting.status, 503);
  EXPECT_THAT(starting.body, HasSubstr(R"("ready":false,"effects":"off"})"));
  EXPECT_EQ(ask("GET /readyz HTTP/1.1\r\n\r\n").body, "{\"ready\":true,\"effects\":\"off\"}\n");
}

TEST_F(Requests, MetricsCountByPatternAndStatus) {
  add("GET", "/a/{id}", says(""));
  ask(http_head("GET /a/1"));
  ask(http_head("GET /a/2"));
  ask(http_head("BREW /b"));
  EXPECT_THAT(ask(http_head("GET /metrics")).body,
              AllOf(HasSubstr(R"(vitrine_http_requests_total{method="GET",route="/a/{id}",status="200"} 2)"),
                    HasSubstr(R"(route="unmatched",status="404"} 1)"), Not(HasSubstr("BREW"))));
}

TEST_F(Requests, LogHoldsTheRequestIdAndNothingThatTheClientSent) {
  std::ostringstream log;
  const auto usual = spdlog::default_logger();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_mt>(log)));
  add("POST", "/a/{id}", says(""));
  auto answer = ask(http_request("POST /a/hunter2?hunter2=1", "hunter2"));
  ask(http_head("POST /a/1", "", "hunter2"));
  server->stop();
  spdlog::set_default_logger(usual);
  EXPECT_THAT(log.str(), AllOf(HasSubstr(answer.headers["x-request-id"]), Not(HasSubstr("hunter2"))));
}

TEST_F(Requests, TlsCarriesLargeBodiesAndRefusesPlainText) {
  const temp_folder folder;
  settings.tls_certificate = folder / "certificate.pem";
  settings.tls_key = folder / "key.pem";
  EXPECT_THAT(failure(try_start()), HasSubstr("http.tls_certificate"));
  write_certificate(settings.tls_certificate, settings.tls_key);
  wire_client client(port(), settings.tls_certificate);
  const std::string body(3 * config::mib, 'x');
  EXPECT_TRUE(client.exchange(http_request("POST /echo", body)).body == body);
  EXPECT_EQ(client.exchange(http_request("POST /nowhere", body)).status, 404);
  EXPECT_TRUE(client.ended());
  EXPECT_EQ(ask(http_head("GET /healthz")).status, 0);
  EXPECT_TRUE(server->url().starts_with("https://127.0.0.1:"));
}

TEST_F(Requests, AddressInUseIsReported) {
  settings.listen = fmt::format("127.0.0.1:{}", port());
  EXPECT_THAT(failure(try_start()), HasSubstr("Cannot listen on " + settings.listen));
}

}  // namespace
}  // namespace vitrine::test
