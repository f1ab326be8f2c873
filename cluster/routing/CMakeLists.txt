vitrine_library(routing PUBLIC vitrine_platform PRIVATE PkgConfig::libxxhash)
