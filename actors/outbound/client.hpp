#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "messages/error.hpp"
#include "messages/time.hpp"

// The one way out of a node. Every connection is checked against the guard in guard.hpp, and no error or log
// line holds a password or more of a URL than its scheme and host.

namespace vitrine::outbound {

/// What a server said to identify a version of a file. Either may be empty. FTP and SFTP give an `etag` made
/// of the file's size and time.
struct validators {
  std::string etag{};
  std::string last_modified{};

  bool operator==(const validators&) const = default;
};

struct header {
  std::string name{};
  std::string value{};
};

struct request {
  /// http, https, ftp or sftp.
  std::string url{};
  /// FTP and SFTP take only GET. Only GET and HEAD follow redirects.
  std::string method = "GET";
  /// Like the credentials, these go to the origin of `url` and to no other.
  std::vector<header> headers{};
  std::string body{};
  /// If set, these replace the ones in `url`.
  std::string username{};
  std::string password{};
  /// An SFTP server's public key, as "SHA256:...".
  std::string host_key{};
  /// From an earlier answer. If they still hold, the answer is `not_modified` and has no body.
  validators known{};
  /// Counted after any Content-Encoding is undone.
  std::uint64_t max_bytes = 8 * config::mib;
  /// For the whole transfer, once it starts. By default `outbound.fetch_timeout_ms`.
  std::optional<duration> timeout{};
};

struct answer {
  /// Success means that the sink got the whole body, or that it is `not_modified`. After a failure, discard
  /// what the sink got. A retry may help if the code is `errc::unavailable`, and otherwise will not.
  status outcome{};
  /// Also set on failure. Zero for FTP and SFTP, and if no server answered.
  int http_status = 0;
  bool not_modified = false;
  /// To send as `request::known` next time.
  validators version{};
  std::string content_type{};
  /// How long the server asked to be left alone. It may be very long.
  std::optional<duration> retry_after{};
};

/// Takes the next piece of a successful answer's body. Its error ends the transfer and becomes the outcome.
using body_sink = std::function<status(std::string_view chunk)>;

using completion = std::function<void(answer)>;

/// Names a transfer for `client::cancel`. Never zero.
using transfer_id = std::uint64_t;

/// Safe to call from any thread, callbacks included. Callbacks run on the client's one thread, never inside
/// `fetch` or `cancel`, and must not wait for long.
class client {
 public:
  /// Cancels what is in flight, and returns once every completion has run.
  virtual ~client() = default;

  /// Starts a transfer, or queues it behind `outbound.max_transfers` others. `done` is called exactly once,
  /// after the last call of `sink`. An empty `sink` discards the body.
  virtual transfer_id fetch(request what, body_sink sink, completion done) = 0;

  /// Ends a transfer soon, with `errc::unavailable`. Does nothing if it has ended.
  virtual void cancel(transfer_id id) = 0;
};

/// The real client. Fails if `settings.allow` holds something that is not a network.
result<std::unique_ptr<client>> make_client(const config::outbound_settings& settings);

/// Refuses a URL that could never be fetched. It resolves no name, so the guard may still refuse it later.
status check_url(std::string_view url);

/// Refuses an SFTP host key that is neither empty nor of the form "SHA256:...".
status check_host_key(std::string_view host_key);

/// The scheme and host of `url`, which are safe to show, such as "https://shop.example". Empty if it is no
/// URL.
std::string safe_url(std::string_view url);

}  // namespace vitrine::outbound
