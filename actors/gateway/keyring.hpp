#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "actors/gateway/route.hpp"
#include "cluster/routing/router.hpp"
#include "cluster/runtime/control.hpp"
#include "cluster/store/sealer.hpp"

namespace vitrine::gateway {

constexpr std::string_view default_tenant = "default";

/// The id of a tenant's supplemental feed, or the error to show whoever asks for a key to it. It is called
/// for every request with a feed key, on a socket thread, so it may only read `control`.
using feed_lookup =
    std::function<result<std::uint64_t>(const cluster::control_state& control, const std::string& tenant,
                                        const std::string& catalog, const std::string& feed)>;

/// The operator's secret: `from_environment` (VITRINE_API_KEY) unless it is empty, or else the file admin.key
/// in `data_folder`, which is made if there is none.
result<std::string> load_operator_secret(std::string_view from_environment, cluster::disk& disk,
                                         const std::filesystem::path& data_folder);

/// Recognises secrets and serves /v1/keys. Any thread may use it. It must outlive its routes, and the node
/// must run `key_definition()`.
class keyring {
 public:
  keyring(std::string_view operator_secret, const cluster::control_view& control,
          const cluster::router& router, const cluster::sealer& sealer, feed_lookup find_feed);

  /// For `services::authenticate`. The key comes without its hash.
  result<pb::Key> authenticate(std::string_view secret) const;

  std::vector<route> routes() const;

 private:
  std::string secret_of(const std::string& id) const;
  result<pb::Key> plan_key(const call& request) const;
  void create(const call& request, const responder& reply) const;
  result<pb::KeyList> list(const call& request) const;
  result<pb::Key> get(const call& request) const;
  void update(const call& request, const responder& reply) const;
  void revoke(const call& request, const responder& reply) const;
  /// Sends `command` to the key that the path names.
  void change(const responder& reply, pb::KeyCommand command) const;
  void submit(const call& request, const std::string& id, pb::KeyCommand command,
              std::function<void(result<pb::Key>)> done) const;

  const std::string operator_hash_;
  const cluster::control_view& control_;
  const cluster::router& router_;
  const cluster::sealer& sealer_;
  const feed_lookup find_feed_;
};

}  // namespace vitrine::gateway
