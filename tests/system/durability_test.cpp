#include <arpa/inet.h>
#include <unistd.h>

#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

words counts_of(const json_text& ended) {
  words counts;
  for (const auto* name : {"/state", "/rows", "/created", "/updated", "/unchanged", "/removed", "/rejected",
                           "/unmatched", "/eligible", "/issues", "/ineligible"})
    counts.push_back(fmt::format("{} {}", name, ended[name]));
  return counts;
}

/// Stops a node while a run creates, updates and removes products and a client edits others, and compares it
/// with a node that was left alone. Returns false if the run ended before the signal came.
bool interrupt_run(int signal, int rows) {
  const auto outlet = shop + "/feeds/outlet";
  const auto second_file = numbered_products(rows / 10, 2 * rows, 7);
  node_process node;
  node_process undisturbed;
  for (const auto* each : {&node, &undisturbed}) {
    make_shop(*each);
    each->put(outlet).ok();
    load(*each, main_feed, numbered_products(0, rows));
  }

  node.post(main_feed + "/runs", second_file).ok();
  words acknowledged;
  wait_until("the run has changed products", [&] {
    acknowledged.push_back(fmt::format("{}/products/E{}", outlet, acknowledged.size()));
    node.put(acknowledged.back(), R"({"title": "Egg cup"})").ok();
    const auto now = node.get(main_feed + "/runs/2").ok();
    return now["/state"] != "running" ||
           (now["/progress/stage"] == "applying" && std::stoi(now["/progress/percent"]) > 55);
  });
  EXPECT_EQ(node.stop(signal), signal == SIGKILL ? 128 + SIGKILL : 0);
  const auto logged = output_of({"log", "dump", "--data", node.data(), "--kind", "feed"});
  if (logged.find(R"("finish":{"number":2)") != std::string::npos)
    return false;

  node.start();
  for (const auto& edit : acknowledged)
    undisturbed.put(edit, R"({"title": "Egg cup"})").ok();
  EXPECT_EQ(counts_of(node.get(main_feed + "/runs/2?wait=true")),
            counts_of(load(undisturbed, main_feed, second_file)));
  EXPECT_EQ(node.get(shop).body, undisturbed.get(shop).body);
  // Not EXPECT_EQ, which would work out the difference of megabytes.
  EXPECT_TRUE(all_products(node) == all_products(undisturbed));
  EXPECT_THAT(logged, HasSubstr(R"("finish":{"number":1)"));
  return true;
}

void interrupt_a_long_enough_run(int signal) {
  for (const int rows : {10'000, 40'000, 160'000})
    if (interrupt_run(signal, rows))
      return;
  FAIL() << "Every run ended before it could be interrupted";
}

TEST(Restart, AKilledRunEndsAsAnUndisturbedOneAndNoAcknowledgedWriteIsLost) {
  interrupt_a_long_enough_run(SIGKILL);
}

TEST(Restart, AStoppedRunEndsAsAnUndisturbedOne) {
  interrupt_a_long_enough_run(SIGTERM);
}

TEST(Restart, KeepsProductsSettingsRunsAndKeys) {
  node_process node;
  load_example_shop(node);
  auto reader = node.with_new_key(R"({"scope": "read"})");
  const auto everything = [&] {
    reader.url = node.url;
    return all_products(reader) + reader.get(shop + "/feeds").ok().body +
           reader.get(ar_feed + "/runs").ok().body;
  };
  const auto before = everything();
  for (const int signal : {SIGTERM, SIGINT}) {
    EXPECT_EQ(node.stop(signal), 0);
    node.start();
    EXPECT_EQ(everything(), before);
  }
}

TEST(Changes, ResumeFromATokenAcrossACrash) {
  node_process node;
  stock_shop(node);
  const auto changes_after = [&](const json_text& page) {
    return node.get(shop + "/changes?page_token=" + page["/next_page_token"]).ok();
  };
  const auto first = node.get(shop + "/changes").ok();
  EXPECT_THAT(first.each("/changes", "/id"), UnorderedElementsAre("A", "B", "C"));
  node.patch(main_feed + "/products/A", R"({"title": "Cup"})").ok();
  node.stop(SIGKILL);
  node.start();

  const auto second = changes_after(first);
  EXPECT_THAT(second, has_json(R"({"caught_up": true,
      "changes": [{"id": "A", "removed": false, "current": {"product": {"title": "Cup"}}}]})"));
  node.remove(main_feed + "/products/B").ok();
  const auto third = changes_after(second);
  EXPECT_THAT(third, has_json(R"({"changes": [{"id": "B", "removed": true}]})"));
  EXPECT_THAT(changes_after(third), has_json(R"({"changes": [], "caught_up": true})"));
}

/// Sends `request` as it is, says that no more will come, and returns all that the node answers.
std::string send_and_hang_up(const node_process& node, std::string_view request) {
  const auto port = static_cast<std::uint16_t>(std::stoi(node.url.substr(node.url.rfind(':') + 1)));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  EXPECT_EQ(send(connection, request.data(), request.size(), MSG_NOSIGNAL), request.size());
  shutdown(connection, SHUT_WR);
  std::string answer;
  for (char byte = 0; read(connection, &byte, 1) == 1;)
    answer += byte;
  close(connection);
  return answer;
}

TEST(Uploads, OneThatStopsShortOfItsContentLengthChangesNothing) {
  const node_process node;
  stock_shop(node);
  const auto before = all_products(node);
  // What arrives ends with a whole row, so only the length shows that one is missing.
  const auto arrived = three_products.substr(0, three_products.find("C,Jug"));
  const auto upload = [&](std::size_t content_length) {
    return send_and_hang_up(node, fmt::format("POST {}/runs HTTP/1.1\r\nHost: localhost\r\n"
                                              "Authorization: Bearer {}\r\nContent-Length: {}\r\n\r\n{}",
                                              main_feed, node.key, content_length, arrived));
  };
  EXPECT_THAT(upload(three_products.size()), Not(HasSubstr("200 OK")));
  EXPECT_THAT(node.get(main_feed + "/runs").each("/runs", "/id"), ElementsAre("1"));
  EXPECT_EQ(all_products(node), before);

  EXPECT_THAT(upload(arrived.size()), HasSubstr("200 OK"));
  EXPECT_THAT(node.get(main_feed + "/runs/2?wait=true"), has_json(R"({"removed": 1})"));
}

}  // namespace
}  // namespace vitrine::test
