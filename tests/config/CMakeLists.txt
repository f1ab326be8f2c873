vitrine_test(config vitrine_config)
