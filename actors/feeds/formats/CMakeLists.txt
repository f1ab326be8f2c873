# RE2 is linked by path: its pkg-config target adds -pthread, which the precompiled header lacks.
vitrine_library(feed_formats
  PUBLIC vitrine_messages
  PRIVATE absl::strings absl::time Boost::json BZip2::BZip2 ICU::uc LibArchive::LibArchive LibXml2::LibXml2
          PkgConfig::libzstd ${re2_LINK_LIBRARIES} ZLIB::ZLIB)
