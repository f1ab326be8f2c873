vitrine_test(feed_rows vitrine_feed_rows)
# As the precompiled header was.
target_compile_options(feed_rows_test PRIVATE -fPIC -Wno-macro-redefined)
