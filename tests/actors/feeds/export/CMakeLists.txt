vitrine_test(feed_export vitrine_feed_export vitrine_feed_rows)
# As the precompiled header was.
target_compile_options(feed_export_test PRIVATE -fPIC -Wno-macro-redefined)
