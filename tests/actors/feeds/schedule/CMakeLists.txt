vitrine_test(feed_schedule vitrine_feed_schedule absl::time)
