vitrine_library(platform PUBLIC vitrine_messages ${PROMETHEUS_CORE})
