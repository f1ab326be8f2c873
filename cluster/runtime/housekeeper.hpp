#pragma once

#include "cluster/runtime/services.hpp"
#include "cluster/store/data_folder.hpp"
#include "cluster/store/message_log.hpp"

namespace vitrine::cluster {

/// Gives disk space back, once a minute and when asked: trims the log, and removes blobs that nothing holds.
class housekeeper {
 public:
  housekeeper(const services& services, const data_folder& folder, store& rows, message_log& log);

  /// Any thread may call it.
  void tidy_soon();

 private:
  void tick();
  status tidy();
  result<bool> is_held(std::string_view blob) const;

  const services& services_;
  const data_folder& folder_;
  store& rows_;
  message_log& log_;
  /// Requests since the running task began. Only the first posts one.
  std::atomic<unsigned> requests_ = 0;
  gate gate_;
};

}  // namespace vitrine::cluster
