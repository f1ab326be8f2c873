#include "node/cli/connection_flags.hpp"

#include <absl/strings/ascii.h>

#include "node/cli/input_file.hpp"
#include "node/cli/process.hpp"

namespace vitrine::cli {

std::vector<argument> connection_flags::after(std::vector<argument> own) {
  own.push_back({"--url", "URL", &url, "The node. By default VITRINE_URL, or else http://127.0.0.1:8080"});
  own.push_back(
      {"--key-file", "FILE", &key_file, "A file that holds the key. By default it is VITRINE_API_KEY"});
  own.push_back({"--data", "DIR", &data, "Use the admin key in this data folder"});
  own.push_back({"--ca-file", "FILE", &ca_file, "Certificate authorities to trust in place of the system's"});
  return own;
}

result<remote_address> connection_flags::address() const {
  remote_address found{url.empty() ? environment_value("VITRINE_URL") : url,
                       environment_value("VITRINE_API_KEY"), ca_file};
  if (found.url.empty())
    found.url = "http://" + config::http_settings{}.listen;
  found.url.erase(found.url.find_last_not_of('/') + 1);

  if (!key_file.empty() && !data.empty())
    return fail(errc::invalid, "Both --key-file and --data name a key", "Give one of them");
  if (!key_file.empty() || !data.empty())
    found.key = VITRINE_TRY(read_small_file(data.empty() ? key_file : data + "/admin.key"));
  absl::StripAsciiWhitespace(&found.key);
  if (found.key.empty())
    return fail(
        errc::unauthenticated, "There is no key to call the node with",
        "Set VITRINE_API_KEY, or give --key-file FILE, or --data DIR for the admin key in a data folder");
  return found;
}

}  // namespace vitrine::cli
