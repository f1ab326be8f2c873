vitrine_test(feed_formats vitrine_feed_formats LibArchive::LibArchive)
# As the precompiled header was.
target_compile_options(feed_formats_test PRIVATE -fPIC -Wno-macro-redefined)
