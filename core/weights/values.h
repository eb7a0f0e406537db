#pragma once

#include "base/blob.h"

#include <compare>

namespace weir::weights {

/// Weights in a model's own bytes.
struct NarrowValues {
    SharedBlob bytes;
    std::size_t count = 0;
    std::uint8_t flip = 0; ///< 0x80 if the bytes are signed.
    std::int16_t offset = 0;

    [[nodiscard]] static std::int16_t widen(std::uint8_t byte, std::uint8_t flip, std::int16_t offset)
    {
        return static_cast<std::int16_t>((byte ^ flip) - offset);
    }
    [[nodiscard]] std::int16_t widen(std::uint8_t byte) const { return widen(byte, flip, offset); }
};

/// A vector of weights less their zero point. Most are only ever sampled and encoded, so they stay in the model's bytes
/// until they are used as a vector.
class Values {
public:
    using Vector = std::vector<std::int16_t>;
    using value_type = std::int16_t;

    Values() = default;
    Values(Vector values) : m_own(std::move(values)) {}
    Values(std::initializer_list<std::int16_t> values) : m_own(values) {}
    Values(SharedBlob bytes, std::size_t count, bool isSigned, int zeroPoint);

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Null unless the model's bytes are still the values.
    [[nodiscard]] const NarrowValues* narrow() const;

    /// A few thousand of them, evenly spread.
    [[nodiscard]] Vector sample() const;

    friend std::strong_ordering operator<=>(const Values& a, const Values& b);
    friend bool operator==(const Values& a, const Values& b) { return std::is_eq(a <=> b); }

    // The rest widens them.
    operator const Vector&() const { return wide(); }
    [[nodiscard]] const std::int16_t* data() const { return wide().data(); }
    [[nodiscard]] std::int16_t* data() { return own().data(); }
    [[nodiscard]] Vector::const_iterator begin() const { return wide().begin(); }
    [[nodiscard]] Vector::const_iterator end() const { return wide().end(); }
    [[nodiscard]] Vector::iterator begin() { return own().begin(); }
    [[nodiscard]] Vector::iterator end() { return own().end(); }
    const std::int16_t& operator[](std::size_t index) const { return wide()[index]; }
    std::int16_t& operator[](std::size_t index) { return own()[index]; }
    void resize(std::size_t size) { own().resize(size); }
    void push_back(std::int16_t value) { own().push_back(value); } // NOLINT(readability-identifier-naming)

    template <typename Iterator>
    void insert(Vector::const_iterator place, Iterator first, Iterator last)
    {
        m_own.insert(place, first, last);
    }

private:
    struct Borrowed;

    [[nodiscard]] std::int16_t peek(std::size_t index) const;
    [[nodiscard]] const Vector& widened() const;
    [[nodiscard]] const Vector& wide() const { return m_borrowed ? widened() : m_own; }

    Vector& own()
    {
        if (m_borrowed) {
            m_own = widened();
            m_borrowed.reset();
        }
        return m_own;
    }

    Vector m_own;
    std::shared_ptr<Borrowed> m_borrowed;
};

} // namespace weir::weights
