vitrine_library(feed_rows
  PUBLIC vitrine_feed_formats vitrine_product_values
  PRIVATE absl::flat_hash_map absl::flat_hash_set ICU::uc ICU::i18n PkgConfig::gumbo PkgConfig::libxxhash ${re2_LINK_LIBRARIES})
