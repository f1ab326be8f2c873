vitrine_test(product_values vitrine_product_values)
# As the precompiled header was.
target_compile_options(product_values_test PRIVATE -fPIC -Wno-macro-redefined)
