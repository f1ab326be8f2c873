#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

void ask_for_effects(const NotebookCommand& command, cluster::turn& turn) {
  for (const auto& mail : command.mail())
    turn.send(mail.person().empty() ? notebook.command(turn.owner(), mail.notebook(), mail.command())
                                    : person.command(turn.owner(), mail.person(), mail.command()));
  if (command.timer().has_command())
    turn.set_timer(from_micros(command.timer().due()), command.timer().command());
  else if (command.has_timer())
    turn.cancel_timer(from_micros(command.timer().due()));
  if (!command.start_job().empty())
    turn.start_job(command.start_job(), command);
  if (!command.end_job().empty())
    turn.end_job(command.end_job());
  if (!command.hold().empty())
    turn.hold_blob(command.hold(), "test");
  if (!command.release().empty())
    turn.release_blob(command.release(), "test");
  if (command.erase_index())
    turn.erase_all(by_key_table, turn.key() + '/');
  if (!command.index().empty()) {
    turn.put(by_key_table, turn.key() + '/' + command.index(), turn.key());
    turn.put(impersonal_table, command.index(), "listed");
  }
}

result<NotebookReply> apply_to_notebook(Notebook& state, NotebookCommand& command, cluster::turn& turn) {
  const auto* factor =
      turn.key().empty() ? nullptr : turn.control().find<Notebook>(rate.states, turn.owner());
  state.set_total(state.total() + command.add() * (factor != nullptr ? factor->total() : 1));
  if (!command.note().empty())
    state.add_notes(command.note());
  if (!command.card().empty())
    state.set_card(command.card());
  if (command.erase())
    state.Clear();
  if (!command.payload().empty()) {
    state.set_payload(command.payload());
    turn.stores_payload(state.payload());
  }
  ask_for_effects(command, turn);
  turn.publish();
  if (command.refuse())
    return fail(errc::conflict, "The notebook refuses");
  NotebookReply reply;
  reply.set_total(state.total());
  reply.set_key(turn.key());
  return reply;
}

/// Throws after the real entity has changed its state in memory and asked for its effects.
class crashing_entity final : public cluster::entity {
 public:
  crashing_entity(std::unique_ptr<entity> real, std::shared_ptr<int> crashes_left)
      : real_(std::move(real)), crashes_left_(std::move(crashes_left)) {}

  status apply(std::string_view stored, cluster::turn& turn) override {
    VITRINE_TRY(real_->apply(stored, turn));
    if (VITRINE_TRY(from_bytes<NotebookCommand>(turn.body())).crash() && (*crashes_left_)-- > 0)
      throw std::runtime_error("A page of " + turn.key() + " tore");
    return {};
  }

 private:
  std::unique_ptr<entity> real_;
  std::shared_ptr<int> crashes_left_;
};

}  // namespace

std::vector<cluster::kind_definition> notebook_kinds(int crashes) {
  std::vector<cluster::kind_definition> kinds;
  const auto crashes_left = std::make_shared<int>(crashes);
  for (const auto& each : {notebook, person, rate}) {
    auto& kind = kinds.emplace_back(cluster::define(each, &apply_to_notebook));
    kind.make = [real = kind.make, crashes_left] {
      return std::make_unique<crashing_entity>(real(), crashes_left);
    };
    kind.keyed_by_user = each.name == person.name;
    kind.impersonal_tables = {impersonal_table};
  }
  return kinds;
}

pb::Request notebook_node::request(std::string_view key, std::string_view json, const notebook_kind& kind) {
  return cluster::make_request("test", kind.command("shop", key, parsed<NotebookCommand>(json)));
}

notebook_node::answer notebook_node::post(pb::Request request) {
  auto place = std::make_shared<answer::element_type>();
  services().router.ask(std::move(request),
                        [place](result<std::string> reply) { *place = std::move(reply); });
  return place;
}

std::vector<std::string> notebook_node::notes(std::string_view key) {
  const auto found = state(notebook, "shop", key);
  return {found.notes().begin(), found.notes().end()};
}

std::vector<std::string> notebook_node::neighbours(std::size_t count) {
  std::vector<std::string> keys;
  for (int i = 0; keys.size() < count; ++i)
    if (auto key = "n" + std::to_string(i); services().router.shard_of("shop", key) == 1)
      keys.push_back(std::move(key));
  return keys;
}

cluster::pinned_blob notebook_node::store_blob(std::string_view bytes) {
  const auto writer = must(services().blobs.create());
  must(writer->append(bytes));
  return must(writer->finish());
}

std::map<std::string, std::string> files_below(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& each : std::filesystem::recursive_directory_iterator(folder))
    files[each.path()] = each.is_regular_file() ? read_file(each.path()) : "";
  return files;
}

}  // namespace vitrine::test
