#include "tests/node/simulated_shop.hpp"

#include "cluster/platform/channel.hpp"

namespace vitrine::test {

outbound::transfer_id scripted_host::fetch(outbound::request what, outbound::body_sink sink,
                                           outbound::completion done) {
  outbound::answer answer;
  answer.version.etag = etag;
  answer.not_modified = !etag.empty() && what.known.etag == etag;
  if (failures_left-- > 0)
    answer.outcome = fail(errc::unavailable, "The host is down");
  else if (!answer.not_modified)
    answer.outcome = sink(body);
  done(answer);
  return ++calls;
}

simulated_shop::simulated_shop(std::uint64_t seed) : node(vitrine::node::all_kinds(), {}, seed) {
  // Small enough that a few dozen rows are spilled and merged.
  node.settings.feeds.sort_buffer_bytes = 1024;
  start();
  must(call("PUT", ""));
  put_feed("main", "{}");
}

void simulated_shop::start() {
  node.job_definitions = features_.jobs(node.services());
  routes_ = must(gateway::route_table::make(features_.routes(node.engine())));
  node.start();
}

result<std::string> simulated_shop::call(const std::string& method, const std::string& path,
                                         const std::string& body) {
  const auto request = std::make_shared<gateway::call>();
  request->method = method;
  request->target = "/v1/catalogs/shop" + path;
  const auto match = must(routes_->match(method, request->target));
  request->path = match.path;
  request->query = must(gateway::parse_query(request->target, *match.found));
  request->caller.set_tenant("default");
  request->caller.set_scope(pb::Scope::admin);
  request->arrived = std::exchange(next_arrival, {}).value_or(node.world.now());

  const cluster::channel<gateway::response> answers(node.world.platform().waiter);
  const gateway::responder reply(request, answers.sender());
  if (match.found->open_upload) {
    const auto sink = VITRINE_TRY(match.found->open_upload(*request));
    VITRINE_TRY(sink->write(body));
    sink->finish(*request, reply);
  } else {
    request->body = body;
    match.found->handle(*request, reply);
  }
  auto answer = answers.pop();
  if (answer.status != 200)
    return fail(errc::invalid, fmt::format("{} {}", answer.status, answer.body));
  return answer.body;
}

std::string outcome_of(const pb::Run& run) {
  auto text = pb::Run::State_Name(run.state());
  for (const auto& [name, count] : {std::pair{"created", run.created()},
                                    {"updated", run.updated()},
                                    {"unchanged", run.unchanged()},
                                    {"removed", run.removed()},
                                    {"rejected", run.rejected()},
                                    {"unmatched", run.unmatched()}})
    if (count != 0)
      text += fmt::format(" {}={}", name, count);
  return text;
}

std::vector<std::string> mask_of(const pb::ProductView& view, const std::string& feed) {
  const auto& paths = view.masks().at(feed).paths();
  return {paths.begin(), paths.end()};
}

std::vector<std::string> issues_of(const pb::ProductView& view) {
  std::vector<std::string> codes;
  for (const auto& issue : view.issues())
    codes.push_back(issue.code());
  return codes;
}

std::string mugs(const std::vector<std::string>& ids) {
  std::string file = "id,title,link,price\n";
  for (const auto& id : ids)
    file += fmt::format("{0},Mug,https://shop.example/{0},9.50 EUR\n", id);
  return file;
}

}  // namespace vitrine::test
