#pragma once

#include <memory>

#include "actors/feeds/formats/byte_stream.hpp"
#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/signatures.hpp"

namespace vitrine::feeds {

/// What `source` unpacks to, `kind` being gzip, bzip2 or zstd. Frames that follow each other are joined. The
/// stream ends only after the last checksum has matched.
std::unique_ptr<byte_stream> decompressed(packaging kind, byte_stream& source, unpack_budget& budget);

}  // namespace vitrine::feeds
