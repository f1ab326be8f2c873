#include <curl/curl.h>
#include <fmt/format.h>

#include "node/cli/node_client.hpp"

namespace vitrine::cli {
namespace {

constexpr std::size_t max_answer_bytes = 64 * config::mib;
constexpr long upload_buffer_bytes = 512 * config::kib;
constexpr long connect_timeout_s = 15;
constexpr long stall_timeout_s = 300;

std::size_t take_answer(char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
  auto& answer = *static_cast<std::string*>(into);
  return answer.append(bytes, count).size() <= max_answer_bytes ? count : 0;
}

struct upload_source {
  const upload_body& body;
  status outcome{};

  static std::size_t give(char* buffer, std::size_t /*one*/, std::size_t room, void* from) {
    auto& source = *static_cast<upload_source*>(from);
    const auto count = source.body.read({buffer, room});
    if (!count)
      source.outcome = fail(count.error());
    return count.value_or(CURL_READFUNC_ABORT);
  }
};

class remote_node final : public node_client {
 public:
  explicit remote_node(remote_address address) : address_(std::move(address)) {}

  result<std::string> call(const std::string& method, const std::string& target,
                           const std::string& json) override {
    prepare(method, target);
    if (!json.empty())
      set(CURLOPT_POSTFIELDS, json.c_str());
    return perform();
  }

  result<std::string> upload(const std::string& target, const upload_body& body) override {
    upload_source source{body};
    prepare("POST", target);
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_UPLOAD_BUFFERSIZE, upload_buffer_bytes);
    set(CURLOPT_READFUNCTION, upload_source::give);
    set(CURLOPT_READDATA, &source);
    if (body.size)
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(*body.size));
    auto answer = perform();
    VITRINE_TRY(source.outcome);
    return answer;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_.get(), option, value);
  }

  void prepare(const std::string& method, const std::string& target) {
    curl_easy_reset(handle_.get());
    set(CURLOPT_URL, (address_.url + target).c_str());
    set(CURLOPT_CUSTOMREQUEST, method.c_str());
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, address_.key.c_str());
    // A proxy would read the key of a plain call.
    if (address_.url.starts_with("http://"))
      set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, connect_timeout_s);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, stall_timeout_s);
    if (!address_.ca_file.empty()) {
      set(CURLOPT_CAINFO, address_.ca_file.c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
  }

  result<std::string> perform() {
    std::string answer;
    set(CURLOPT_WRITEFUNCTION, take_answer);
    set(CURLOPT_WRITEDATA, &answer);
    if (const auto code = curl_easy_perform(handle_.get()); code != CURLE_OK)
      return fail(errc::unavailable,
                  fmt::format("No answer came from {}: {}", address_.url, curl_easy_strerror(code)),
                  code == CURLE_PEER_FAILED_VERIFICATION
                      ? "Name the node's certificate authority with --ca-file"
                      : "Check that a node runs there, or name another with --url");
    long http_status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &http_status);
    return body_or_problem(http_status, std::move(answer));
  }

  remote_address address_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

result<std::unique_ptr<node_client>> make_remote_node(remote_address address) {
  const auto& url = address.url;
  if (!(url.starts_with("http://") || url.starts_with("https://")) ||
      url.find_first_of("?#@") != std::string::npos)
    return fail(errc::invalid, "The node's URL must be http or https, with no user, query or fragment",
                "Write it like http://127.0.0.1:8080");
  if (!std::ranges::all_of(address.key, [](char each) { return each > ' ' && each <= '~'; }))
    return fail(errc::invalid, "The key holds spaces or unprintable characters", "Give the key alone");
  return std::make_unique<remote_node>(std::move(address));
}

}  // namespace vitrine::cli
