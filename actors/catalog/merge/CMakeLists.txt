vitrine_library(merge PUBLIC vitrine_product_values PRIVATE absl::strings)
