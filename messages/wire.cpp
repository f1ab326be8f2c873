#include "messages/wire.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "messages/cluster.pb.h"

namespace vitrine {

std::string to_bytes(const google::protobuf::MessageLite& message) {
  std::string bytes(message.ByteSizeLong(), '\0');
  google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(bytes.size()));
  google::protobuf::io::CodedOutputStream stream(&array);
  stream.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&stream);
  stream.Trim();
  return bytes;
}

status from_bytes(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return {};
  return fail(errc::corrupt, "A stored " + message.GetTypeName() + " cannot be read");
}

void to_message(const error& why, pb::Error& message) {
  message.set_code(static_cast<int>(why.code));
  message.set_cause(why.cause);
  message.set_cure(why.cure);
}

error from_message(const pb::Error& message) {
  return {static_cast<errc>(message.code()), message.cause(), message.cure()};
}

}  // namespace vitrine
