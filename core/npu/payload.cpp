#include "npu/payload.h"

#include "base/invariant.h"
#include "base/large_blob.h"

#include <bit>
#include <cstring>

namespace weir::npu {
namespace {

static_assert(std::endian::native == std::endian::little, "words are copied to and from files as they are");

using Words = std::span<const std::uint32_t>;

constexpr std::uint32_t cop1Magic = 0x31504F43;
constexpr std::uint32_t cop2Magic = 0x32504F43;
constexpr std::uint32_t metadataMagic = 0x4D554556;
constexpr std::uint32_t configAction = 1;
constexpr std::uint32_t streamAction = 2;
constexpr std::uint32_t paddingAction = 5;
constexpr std::uint32_t sharedRegion = 1;
constexpr std::uint32_t separateRegions = 2;

Blob joined(std::initializer_list<std::uint32_t> header, Words words)
{
    ensure(words.size() <= maximumStreamWords, "the command stream is longer than the driver allows");
    Blob bytes;
    reserveLarge(bytes, 4 * (header.size() + words.size()));
    for (const Words part : {Words(header), words}) {
        const auto* first = reinterpret_cast<const Blob::value_type*>(part.data());
        bytes.insert(bytes.end(), first, first + part.size_bytes());
    }
    return bytes;
}

/// The stream is what follows the header's words.
Result<Payload> payloadFrom(std::uint32_t config, std::vector<std::uint32_t> words, std::size_t header)
{
    for (const Accelerator accelerator : allAccelerators) {
        const AcceleratorSpec& spec = specOf(accelerator);
        if (((spec.configWord ^ config) & spec.product.comparedConfigBits) == 0) {
            words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(header));
            return Payload{accelerator, std::move(words)};
        }
    }
    return fail("it was compiled for an unknown accelerator (configuration word {:#010x})", config);
}

Result<Payload> readCop1(std::vector<std::uint32_t> all)
{
    std::optional<std::uint32_t> config;
    for (Words words = Words(all).subspan(1); !words.empty();) {
        const std::uint32_t action = words[0] & 0xFF;
        if (action == paddingAction) {
            words = words.subspan(1);
        } else if (action == configAction && words.size() >= 3) {
            config = words[1];
            words = words.subspan(3);
        } else if (action == streamAction && config) {
            const std::size_t count = words[0] >> 16 | (words[0] & 0xFF00) << 8;
            if (count != words.size() - 1) {
                return fail("its payload announces {} command words and holds {}", count, words.size() - 1);
            }
            const std::size_t header = all.size() - count;
            return payloadFrom(*config, std::move(all), header);
        } else {
            return fail("its payload has an unexpected driver action, {}", action);
        }
    }
    return fail("its payload holds no command stream");
}

Result<Payload> readCop2(std::vector<std::uint32_t> words)
{
    constexpr std::size_t metadata = 7;
    if (words.size() < 16 || words[4] != 1 || words[metadata] != metadataMagic) {
        return fail("its COP2 payload has no command stream entry");
    }
    const std::size_t stream = metadata + words[6] / 4;
    if (words[5] != 4 * words.size() - 24 || words[6] % 4 != 0 || stream < 15 || stream > words.size()) {
        return fail("the sizes in its COP2 payload do not match the payload's {} bytes", 4 * words.size());
    }
    const std::uint32_t config = words[10];
    const bool separateIo = words[12] == separateRegions;
    return payloadFrom(config, std::move(words), stream).map([&](Payload payload) {
        payload.separateIo = separateIo;
        return payload;
    });
}

} // namespace

Blob payloadOf(const std::vector<std::uint32_t>& words, Accelerator accelerator)
{
    const AcceleratorSpec& spec = specOf(accelerator);
    const auto count = static_cast<std::uint32_t>(words.size());
    return joined({cop1Magic, 0x00100000 | configAction, spec.configWord, spec.product.idWord, paddingAction,
                   paddingAction, paddingAction, streamAction | count >> 16 << 8 | count << 16},
                  words);
}

Blob cop2PayloadOf(const std::vector<std::uint32_t>& words, Accelerator accelerator, std::int64_t fastBytes,
                   bool separateIo)
{
    const AcceleratorSpec& spec = specOf(accelerator);
    const auto bytes = static_cast<std::uint32_t>(64 + 4 * words.size());
    return joined({cop2Magic, 1, bytes - 16, 0, 1, bytes - 24, 36, metadataMagic, 1, 20, spec.configWord,
                   spec.product.idWord, separateIo ? separateRegions : sharedRegion,
                   static_cast<std::uint32_t>(fastBytes), static_cast<std::uint32_t>(fastBytes >> 32), 0xFFFFFFFF},
                  words);
}

Result<Payload> readPayload(BlobView bytes)
{
    if (bytes.empty() || bytes.size() % 4 != 0) {
        return fail("its payload of {} bytes is not a list of words", bytes.size());
    }
    std::vector<std::uint32_t> words;
    reserveLarge(words, bytes.size() / 4);
    words.resize(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    if (words[0] == cop1Magic) {
        return readCop1(std::move(words));
    }
    if (words[0] == cop2Magic) {
        return readCop2(std::move(words));
    }
    return fail("its payload begins with neither COP1 nor COP2");
}

} // namespace weir::npu
