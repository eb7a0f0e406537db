#pragma once

#include "npu/u55/decode.h"
#include "verify/checker.h"

#include <map>

namespace weir::verify {

/// A kind of behaviour that no known stream confirms.
struct Behaviour {
    std::string_view name;
    std::string_view description;
    bool isAllowed = false;
};

/// Gathers findings, each at the place that was last set.
class Log {
public:
    void moveTo(int segment, int word)
    {
        m_segment = segment;
        m_word = word;
    }

    template <typename... Args>
    void violation(std::string_view rule, fmt::format_string<Args...> format, const Args&... args)
    {
        add(rule, format, fmt::make_format_args(args...));
    }

    void use(const Behaviour& behaviour);

    /// Moves to the fault's word.
    void streamFault(int segment, const npu::u55::StreamFault& fault);

    [[nodiscard]] Findings take();

private:
    void add(std::string_view rule, fmt::string_view format, fmt::format_args args);

    Findings m_findings;
    std::map<std::string_view, int> m_counts; ///< Of each rule. Their names are literals.
    int m_segment = 0;
    int m_word = 0;
};

/// Adds what `into` does not have yet: other rules or places, and other kinds of behaviour.
void mergeFindings(Findings& into, const Findings& more);

} // namespace weir::verify
