#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace weir {

/// A typed index, declared as `enum class TensorId : std::int32_t {};`.
template <typename T>
concept TypedId = std::is_enum_v<T> && std::is_same_v<std::underlying_type_t<T>, std::int32_t>;

template <TypedId Id>
constexpr int indexOf(Id id)
{
    return static_cast<int>(id);
}

/// The index that refers to nothing.
template <TypedId Id>
inline constexpr Id none = static_cast<Id>(-1);

template <TypedId Id>
constexpr bool exists(Id id)
{
    return id != none<Id>;
}

/// Consecutive indices, for a range-based loop.
template <TypedId Id>
struct IdRange {
    struct Iterator {
        int index;
        Id operator*() const { return static_cast<Id>(index); }
        void operator++() { ++index; }
        bool operator==(const Iterator&) const = default;
    };
    int count = 0;
    int first = 0;

    [[nodiscard]] Iterator begin() const { return {first}; }
    [[nodiscard]] Iterator end() const { return {first + count}; }
    [[nodiscard]] bool contains(Id id) const { return indexOf(id) >= first && indexOf(id) - first < count; }
};

/// A vector that only its own kind of index can subscript.
template <TypedId Id, typename T>
class IdVector : public std::vector<T> {
    using Base = std::vector<T>;

public:
    using Base::Base;

    decltype(auto) operator[](Id id) { return Base::operator[](indexOf(id)); }
    decltype(auto) operator[](Id id) const { return Base::operator[](indexOf(id)); }

    [[nodiscard]] int count() const { return static_cast<int>(Base::size()); }
    [[nodiscard]] bool has(Id id) const { return indexOf(id) >= 0 && indexOf(id) < count(); }
    [[nodiscard]] IdRange<Id> ids() const { return {count()}; }

    Id add(T item)
    {
        Base::push_back(std::move(item));
        return static_cast<Id>(count() - 1);
    }
};

} // namespace weir
