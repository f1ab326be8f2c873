#include "cluster/runtime/control.hpp"

#include "cluster/runtime/entity.hpp"
#include "cluster/store/store.hpp"

namespace vitrine::cluster {

status control_state::set(std::string_view row, std::string_view stored, const kind_registry& kinds) {
  const auto [owner, states, key] = split_row_key(row);
  const auto* kind = kinds.find(states);
  if (kind == nullptr)
    return {};
  address where{states, owner, key};
  if (stored.empty())
    views_.erase(where);
  else
    views_[std::move(where)] = VITRINE_TRY(kind->view(owner, stored));
  return {};
}

result<std::shared_ptr<const control_state>> control_state::load(const store& rows,
                                                                 const kind_registry& kinds) {
  auto loaded = std::make_shared<control_state>();
  loaded->version_ = VITRINE_TRY(rows.shard_state(control_shard)).sequence();
  auto row = rows.scan(control_shard, {});
  for (; row.valid(); row.next())
    VITRINE_TRY(loaded->set(row.key(), row.value(), kinds));
  VITRINE_TRY(row.finish());
  return loaded;
}

result<std::shared_ptr<const control_state>> control_state::after(const pb::Entry& entry,
                                                                  const kind_registry& kinds) const {
  auto next = std::make_shared<control_state>(*this);
  next->version_ = entry.sequence();
  VITRINE_TRY(for_each_write(entry, [&](const pb::Write& write, const value_pieces& value) {
    return write.operation() == pb::Write::erase_range ? status{}
                                                       : next->set(write.key(), joined(value), kinds);
  }));
  return next;
}

}  // namespace vitrine::cluster
