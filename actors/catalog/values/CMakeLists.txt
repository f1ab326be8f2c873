vitrine_library(product_values PUBLIC vitrine_messages PRIVATE ICU::uc ICU::i18n absl::flat_hash_map absl::strings)
