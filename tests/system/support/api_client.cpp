#include "tests/system/support/api_client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

namespace vitrine::test {
namespace {

std::size_t append_body(char* bytes, std::size_t /*one*/, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(bytes, count);
  return count;
}

}  // namespace

http_answer http_answer::ok() const {
  if (status / 100 != 2)
    throw std::runtime_error(fmt::format("The node answered {}: {}", status, body));
  return *this;
}

http_answer api_client::call(const std::string& method, const std::string& target,
                             std::string_view body) const {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(handle.get(), option, value); };
  curl_slist* lines =
      key.empty() ? nullptr : curl_slist_append(nullptr, ("Authorization: Bearer " + key).c_str());
  for (const auto& line : headers)
    lines = curl_slist_append(lines, line.c_str());
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> owned_lines(lines, curl_slist_free_all);

  http_answer answer;
  set(CURLOPT_URL, (url + target).c_str());
  set(CURLOPT_PROXY, "");
  set(CURLOPT_CUSTOMREQUEST, method.c_str());
  set(CURLOPT_HTTPHEADER, lines);
  set(CURLOPT_WRITEFUNCTION, append_body);
  set(CURLOPT_WRITEDATA, &answer.body);
  if (!body.empty()) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.data());
  }
  if (const auto code = curl_easy_perform(handle.get()); code != CURLE_OK)
    throw std::runtime_error(fmt::format("{} {} failed: {}", method, target, curl_easy_strerror(code)));

  const char* content_type = nullptr;
  curl_easy_getinfo(handle.get(), CURLINFO_CONTENT_TYPE, &content_type);
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  answer.content_type = content_type != nullptr ? content_type : "";
  return answer;
}

api_client api_client::with_header(std::string line) const {
  auto other = *this;
  other.headers.push_back(std::move(line));
  return other;
}

api_client api_client::with_new_key(std::string_view request) const {
  return {url, post("/v1/keys", request).ok()["/secret"]};
}

}  // namespace vitrine::test
