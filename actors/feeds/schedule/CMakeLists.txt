vitrine_library(feed_schedule PUBLIC vitrine_messages PRIVATE ICU::uc ICU::i18n absl::strings)
