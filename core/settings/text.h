#pragma once

#include "base/blob.h"
#include "base/result.h"
#include "base/units.h"

#include <optional>
#include <vector>

namespace weir {

/// Reads "409600", "409,600", "400K", "400 KiB", "1.5M" or "0x64000". K, M and G are powers of 1024, however spelt.
[[nodiscard]] Result<Bytes> parseByteSize(std::string_view text);

/// The same, but not 0.
[[nodiscard]] Result<Bytes> parseBudget(std::string_view text);

/// The shortest exact text that parseByteSize() reads back: "400K", "2M", "12768".
[[nodiscard]] std::string spellByteSize(Bytes bytes);

/// Reads "15ms", "800us" or "0.2s", as seconds.
[[nodiscard]] Result<double> parseDuration(std::string_view text);

/// Reads "400MHz", "1GHz", "400M" or "400e6", as hertz.
[[nodiscard]] Result<double> parseFrequency(std::string_view text);

/// Reads "100MB/s" or "3.2GB/s", as bytes a second. These are powers of 1000, unless they are spelt "MiB/s".
[[nodiscard]] Result<double> parseBandwidth(std::string_view text);

/// Texts that those three read back exactly: "15ms", "400MHz", "100MB/s".
[[nodiscard]] std::string spellDuration(double seconds);
[[nodiscard]] std::string spellFrequency(double hertz);
[[nodiscard]] std::string spellBandwidth(double bytesPerSecond);

/// A whole number in decimal or, after "0x", in hexadecimal. Underscores may group the digits.
[[nodiscard]] std::optional<std::int64_t> parseInteger(std::string_view text);

/// A finite number such as "0.125" or "500e6", whatever the locale.
[[nodiscard]] std::optional<double> parseReal(std::string_view text);

/// A text file's content as UTF-8, without a byte-order mark. UTF-16 is known by its mark.
[[nodiscard]] Result<std::string> decodeText(BlobView bytes);

[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Of ASCII letters only.
[[nodiscard]] std::string lowerCased(std::string_view text);

/// "a, b or c".
[[nodiscard]] std::string listOfChoices(const std::vector<std::string>& names);

/// The name that `given` is most likely a slip for, if any is close.
[[nodiscard]] std::optional<std::string> nearestName(std::string_view given, const std::vector<std::string>& names);

/// The position of `given` among `names`, in any letter case. The error offers the nearest name, or lists them.
/// `what` is a noun such as "strategy".
[[nodiscard]] Result<std::size_t> chooseName(std::string_view what, std::string_view given,
                                             const std::vector<std::string>& names);

} // namespace weir
