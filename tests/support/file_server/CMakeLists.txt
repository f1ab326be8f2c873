vitrine_library(file_server PRIVATE fmt::fmt absl::strings)
