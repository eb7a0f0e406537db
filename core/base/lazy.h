#pragma once

#include <atomic>
#include <memory>

namespace weir {

/// The result of a pure function, made when it is first asked for. No thread waits for another: if two make it at once,
/// one result is dropped.
template <typename T>
class Lazy {
public:
    Lazy() = default;
    Lazy(const Lazy&) = delete;
    Lazy& operator=(const Lazy&) = delete;
    ~Lazy() { delete m_value.load(); }

    template <typename Make>
    const T& get(Make make) const
    {
        const T* known = m_value.load(std::memory_order_acquire);
        if (known == nullptr) {
            // make_unique would need T to be movable.
            std::unique_ptr<const T> made(new T(make()));
            if (m_value.compare_exchange_strong(known, made.get())) {
                return *made.release();
            }
        }
        return *known;
    }

private:
    mutable std::atomic<const T*> m_value = nullptr;
};

} // namespace weir
