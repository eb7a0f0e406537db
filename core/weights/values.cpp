#include "weights/values.h"

#include "base/invariant.h"

#include <algorithm>
#include <mutex>

namespace weir::weights {

struct Values::Borrowed {
    NarrowValues narrow;
    std::once_flag once;
    Vector wide;
};

Values::Values(SharedBlob bytes, std::size_t count, bool isSigned, int zeroPoint)
    : m_borrowed(std::make_shared<Borrowed>())
{
    ensure(count <= bytes->size(), "weights lie within their buffer");
    const std::uint8_t flip = isSigned ? 0x80 : 0;
    m_borrowed->narrow = {std::move(bytes), count, flip, static_cast<std::int16_t>(flip + zeroPoint)};
}

std::size_t Values::size() const
{
    return m_borrowed ? m_borrowed->narrow.count : m_own.size();
}

const NarrowValues* Values::narrow() const
{
    return m_borrowed ? &m_borrowed->narrow : nullptr;
}

std::int16_t Values::peek(std::size_t index) const
{
    return m_borrowed ? narrow()->widen((*narrow()->bytes)[index]) : m_own[index];
}

Values::Vector Values::sample() const
{
    constexpr std::size_t count = 4096;
    // An odd step does not keep meeting the same input channels.
    const std::size_t step = (size() / count) | 1;
    Vector chosen((size() + step - 1) / step);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        chosen[index] = peek(index * step);
    }
    return chosen;
}

const Values::Vector& Values::widened() const
{
    std::call_once(m_borrowed->once, [this] {
        const NarrowValues from = m_borrowed->narrow;
        m_borrowed->wide.resize(from.count);
        std::transform(from.bytes->data(), from.bytes->data() + from.count, m_borrowed->wide.data(),
                       [&](std::uint8_t byte) { return from.widen(byte); });
    });
    return m_borrowed->wide;
}

std::strong_ordering operator<=>(const Values& a, const Values& b)
{
    const bool isSame = a.m_borrowed && a.m_borrowed == b.m_borrowed;
    const std::size_t common = isSame ? 0 : std::min(a.size(), b.size());
    for (std::size_t index = 0; index < common; ++index) {
        if (const auto order = a.peek(index) <=> b.peek(index); std::is_neq(order)) {
            return order;
        }
    }
    return a.size() <=> b.size();
}

} // namespace weir::weights
