#pragma once

#include <string>
#include <utility>

#include <tl/expected.hpp>

namespace vitrine {

/// The kind of a failure, which decides its HTTP status. Values are stored: append only.
enum class errc {
  invalid = 1,      ///< The input is wrong.
  unauthenticated,  ///< No key, or an unknown one.
  forbidden,        ///< The key, or the outbound guard, does not allow this.
  not_found,        ///< No such resource.
  conflict,         ///< The resource's state does not allow this.
  gone,             ///< It existed, but is past its retention.
  too_large,        ///< Past a stated size limit.
  overloaded,       ///< Past a stated rate or queue limit. Worth retrying.
  unavailable,      ///< Cannot be served just now. Worth retrying; a write's outcome is unknown.
  disk_full,        ///< No room to write. Nothing was changed.
  io,               ///< The disk failed.
  corrupt,          ///< Stored bytes are damaged, or of an unknown version.
  internal,         ///< A fault in Vitrine.
};

/// The one error type: what went wrong, and what the reader can do about it.
struct error {
  errc code = errc::internal;
  /// A sentence without its full stop.
  std::string cause{};
  /// A sentence without its full stop, or empty.
  std::string cure{};

  /// Cause and cure as one text for people.
  std::string detail() const { return cure.empty() ? cause + "." : cause + ". " + cure + "."; }
};

template <class T>
using result = tl::expected<T, error>;

using status = result<void>;

/// Converts to any failed `result`.
inline tl::unexpected<error> fail(error why) {
  return tl::unexpected<error>(std::move(why));
}

inline tl::unexpected<error> fail(errc code, std::string cause, std::string cure = {}) {
  return fail(error{code, std::move(cause), std::move(cure)});
}

namespace detail {

template <class T>
T unwrap(result<T>&& outcome) {
  return *std::move(outcome);
}

inline void unwrap(status&& /*outcome*/) {}

}  // namespace detail
}  // namespace vitrine

/// Yields the value of a `result`, or returns its error from the calling function.
#define VITRINE_TRY(...)                                          \
  __extension__({                                                 \
    auto vitrine_outcome = (__VA_ARGS__);                         \
    if (!vitrine_outcome) [[unlikely]]                            \
      return ::vitrine::fail(std::move(vitrine_outcome.error())); \
    ::vitrine::detail::unwrap(std::move(vitrine_outcome));        \
  })
