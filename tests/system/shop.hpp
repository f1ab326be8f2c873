#pragma once

#include <fmt/format.h>

#include "tests/system/support/matchers.hpp"
#include "tests/system/support/node_process.hpp"
#include "tests/system/support/wait.hpp"

// The small shop that most system tests start from.

namespace vitrine::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

inline const std::string shop = "/v1/catalogs/shop";
inline const std::string main_feed = shop + "/feeds/main";
inline const std::string ar_feed = shop + "/feeds/ar";

inline const std::string three_products =
    "id,title,link,price,availability,brand\n"
    "A,Mug,https://shop.example/a,9.50,in_stock,Kiln\n"
    "B,Bowl,https://shop.example/b,14,in_stock,Kiln\n"
    "C,Jug,https://shop.example/c,21.25,out_of_stock,Wheel\n";

inline const std::string one_model = "id,virtual_model_link,glaze\nA,https://studio.example/a.glb,matt\n";

/// Makes the catalog, in euros, with its primary feed.
inline void make_shop(const api_client& client, std::string_view feed_settings = "{}") {
  client.put(shop, R"({"currency": "EUR"})").ok();
  client.put(main_feed, feed_settings).ok();
}

/// The run once it has ended. With no file, the feed's URL is fetched.
inline http_answer run(const api_client& client, const std::string& feed, std::string_view file = {}) {
  return client.post(feed + "/runs?wait=true", file).ok();
}

/// Like `run`, for one that must succeed.
inline http_answer load(const api_client& client, const std::string& feed, std::string_view file = {}) {
  auto ended = run(client, feed, file);
  if (ended["/state"] != "succeeded")
    throw std::runtime_error("The run did not succeed: " + ended.body);
  return ended;
}

/// A shop of `three_products`, with an empty supplemental feed.
inline void stock_shop(const api_client& client) {
  make_shop(client);
  load(client, main_feed, three_products);
  client.put(ar_feed, R"({"kind": "supplemental"})").ok();
}

inline void load_example_shop(const api_client& client) {
  make_shop(client);
  load(client, main_feed, read_file(source_path("examples/shop.csv")));
  client.put(ar_feed, R"({"kind": "supplemental"})").ok();
  load(client, ar_feed, read_file(source_path("examples/studio.xml")));
}

inline words product_ids(const api_client& client, const std::string& query = {}) {
  return client.get(shop + "/products?" + query).ok().each("/products", "/product/id");
}

/// Every merged product, as JSON Lines.
inline std::string all_products(const api_client& client, const std::string& catalog = shop) {
  return client.get(catalog + "/export?eligible=any").ok().body;
}

/// A feed of the products numbered from `first` up to `end`. Every other one has `price`.
inline std::string numbered_products(int first, int end, int price = 5) {
  std::string file = "id,title,link,price\n";
  for (int i = first; i < end; ++i)
    file += fmt::format("P{0:07},Plate {0},https://shop.example/{0},{1} EUR\n", i, i % 2 == 0 ? price : 5);
  return file;
}

}  // namespace vitrine::test
