#pragma once

#include "node/cli/command.hpp"
#include "node/cli/node_client.hpp"

namespace vitrine::cli {

/// Where the node is and which key to use, for the commands that call one.
struct connection_flags {
  std::string url{};
  std::string key_file{};
  std::string data{};
  std::string ca_file{};

  /// `own`, and then these.
  std::vector<argument> after(std::vector<argument> own);

  /// The flags, or else the environment, or else the defaults.
  result<remote_address> address() const;
};

}  // namespace vitrine::cli
