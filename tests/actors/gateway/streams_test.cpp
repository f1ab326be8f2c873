#include <atomic>
#include <random>
#include <set>

#include "tests/actors/gateway/served.hpp"

namespace vitrine::test {
namespace {

using gateway::call;
using testing::HasSubstr;

/// Answers with what it was given, and reports whether it was finished.
class echo_sink final : public gateway::upload_sink {
 public:
  explicit echo_sink(std::function<void(bool)> on_end) : on_end_(std::move(on_end)) {}
  ~echo_sink() override { on_end_(finished_); }

  status write(std::string_view bytes) override {
    if (bytes.starts_with("full"))
      return fail(errc::disk_full, "The disk is full");
    bytes_ += bytes;
    return {};
  }

  void finish(const call& request, const gateway::responder& reply) override {
    finished_ = true;
    reply.send(gateway::response{.body = bytes_, .headers = {{"Fingerprint", request.fingerprint}}});
  }

 private:
  std::function<void(bool)> on_end_;
  std::string bytes_;
  bool finished_ = false;
};

class Streams : public Served {
 protected:
  Streams() {
    auto& route = add("POST", "/upload/{name}", {});
    route.body = gateway::body_kind::upload;
    route.max_upload_bytes = 40 * config::mib;
    route.open_upload = [this](const call& request) -> result<std::unique_ptr<gateway::upload_sink>> {
      if (request.path_value("name") == "missing")
        return fail(errc::not_found, "No such feed");
      return std::make_unique<echo_sink>([this](bool done) { ++(done ? finished : abandoned); });
    };
  }
  ~Streams() override { server.reset(); }

  /// GET /export gives `pieces` in turn, and fails at one that says "fail".
  void add_export(const std::vector<std::string>& pieces) {
    add("GET", "/export", gateway::immediate([pieces](const call&) {
          return gateway::streamed_response("text/plain",
                                            [pieces, next = 0UL](std::string& chunk) mutable -> result<bool> {
                                              chunk = pieces[next++];
                                              if (chunk == "fail")
                                                return fail(errc::gone, "The export failed");
                                              return next < pieces.size();
                                            });
        }));
  }

  static std::string noise(std::size_t size) {
    std::mt19937 random(size);
    std::string bytes(size, '\0');
    for (auto& byte : bytes)
      byte = static_cast<char>(random());
    return bytes;
  }

  std::atomic<int> finished = 0;
  std::atomic<int> abandoned = 0;
};

TEST_F(Streams, UploadArrivesIntactWhetherCountedOrChunked) {
  const std::string key = "Idempotency-Key: k\r\n";
  wire_client client(port());
  std::set<std::string> fingerprints;
  for (const std::size_t size : {0UL, 1UL, 512 * config::kib, 3 * config::mib + 7}) {
    const auto body = noise(size);
    auto chunked = http_head("POST /upload/a", key + chunked_header);
    for (std::size_t at = 0; at < size; at += 70'001)
      chunked += http_chunk(body.substr(at, 70'001));
    for (const auto& request : {http_request("POST /upload/a", body, key), chunked + http_chunk("")}) {
      auto answer = client.exchange(request);
      EXPECT_EQ(answer.status, 200);
      EXPECT_TRUE(answer.body == body) << size;
      fingerprints.insert(answer.headers["fingerprint"]);
    }
  }
  EXPECT_EQ(fingerprints.size(), 4);
}

TEST_F(Streams, RouteMayRefuseAnUploadBeforeItsBodyIsAskedFor) {
  EXPECT_EQ(ask(http_head("POST /upload/missing", "Expect: 100-continue\r\n" + length_header(9))).status,
            404);
}

TEST_F(Streams, UploadThatIsCutShortIsAbandoned) {
  for (const auto& start : {http_head("POST /upload/a", length_header(2 * config::mib)) + noise(config::mib),
                            http_head("POST /upload/a", chunked_header) + http_chunk("abc")}) {
    wire_client client(port());
    client.send(start);
    client.stop_sending();
    EXPECT_THAT(client.receive().body, HasSubstr("ended before all of it had arrived"));
  }
  server->stop();
  EXPECT_EQ(abandoned, 2);
  EXPECT_EQ(finished, 0);
}

TEST_F(Streams, SinkFailureReachesAClientThatIsStillSending) {
  EXPECT_EQ(ask(http_request("POST /upload/a", "full" + std::string(32 * config::mib, 'x'))).status, 507);
  server->stop();
  EXPECT_EQ(abandoned, 1);
}

TEST_F(Streams, ChunkedUploadPastItsLimitIsRefused) {
  routes.back().max_upload_bytes = 3;
  EXPECT_EQ(ask(http_head("POST /upload/a", chunked_header) + http_chunk("abcd") + http_chunk("")).status,
            413);
}

TEST_F(Streams, UploadsPastTheLimitAreRefusedAndAShutdownAbandonsTheRest) {
  settings.max_uploads_in_flight = 1;
  settings.shutdown_timeout_ms = 0;
  wire_client first(port());
  ASSERT_EQ(first.exchange(http_head("POST /upload/a", "Expect: 100-continue\r\n" + length_header(9))).status,
            100);
  EXPECT_EQ(ask(http_request("POST /upload/a", "x")).status, 429);
  server->stop();
  EXPECT_EQ(abandoned, 1);
}

TEST_F(Streams, StreamedAnswerIsChunkedAndKeepsTheConnection) {
  add_export({"a", "", "bc", ""});
  wire_client client(port());
  client.send(http_head("HEAD /export"));
  EXPECT_EQ(client.receive(/*head_only=*/true).status, 200);
  for (const auto* request : {"GET /export HTTP/1.1", "GET /export HTTP/1.0"}) {
    const auto answer = client.exchange(std::string(request) + "\r\nAuthorization: Bearer read\r\n\r\n");
    EXPECT_EQ(answer.body, "abc");
    EXPECT_TRUE(answer.whole);
  }
}

TEST_F(Streams, FailureMidwayBreaksTheConnectionWithoutTheFinalChunk) {
  add_export({"a", "fail"});
  EXPECT_FALSE(ask(http_head("GET /export")).whole);
  EXPECT_FALSE(ask("GET /export HTTP/1.0\r\nAuthorization: Bearer read\r\n\r\n").whole);
}

TEST_F(Streams, FailureBeforeTheFirstByteIsAnOrdinaryProblem) {
  add_export({"fail"});
  EXPECT_EQ(ask(http_head("GET /export")).status, 410);
}

TEST_F(Streams, ClientThatStopsReadingLosesItsStream) {
  settings.body_timeout_ms = 50;
  const auto released = std::make_shared<std::promise<void>>();
  add("GET", "/endless", gateway::immediate([released](const call&) {
        const std::shared_ptr<void> witness(nullptr, [released](void*) { released->set_value(); });
        return gateway::streamed_response("text/plain", [witness](std::string& chunk) {
          chunk.assign(config::mib, 'x');
          return true;
        });
      }));
  wire_client client(port());
  client.send(http_head("GET /endless"));
  released->get_future().wait();
  EXPECT_FALSE(client.receive().whole);
}

}  // namespace
}  // namespace vitrine::test
