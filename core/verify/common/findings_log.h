#pragma once

#include "settings/behaviour_table.h"
#include "verify/common/findings.h"

#include <fmt/core.h>

#include <functional>
#include <map>

namespace weir::verify {

/// A kind of behaviour that no known stream confirms.
struct UnconfirmedBehaviour {
    /// A constant whose name is not in the table of behaviours does not compile, so none goes without a probe.
    constexpr UnconfirmedBehaviour(std::string_view itsName, std::string_view itsDescription, bool allowed = false)
        : behaviour(behaviourNamed(itsName).value()), name(itsName), description(itsDescription), isAllowed(allowed)
    {
    }

    Behaviour behaviour;
    std::string_view name;
    std::string_view description;
    bool isAllowed;
};

/// Something in a stream's words that its decoded commands cannot express.
struct DecodingFinding {
    enum class Kind {
        Unconfirmed,
        Illegal,     ///< The stream can be simulated all the same.
        Unexecutable ///< The commands are not what the hardware would do.
    };
    Kind kind = Kind::Unexecutable;
    int word = 0;
    std::string_view name; ///< Of the rule or the behaviour; a literal.
    std::string detail;
};

/// Gathers findings, each at the place that was last set.
class FindingsLog {
public:
    /// Told of every use, where the findings keep only the first of each kind.
    using UseListener = std::function<void(Behaviour, int word)>;

    void listen(UseListener listener) { m_listener = std::move(listener); }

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

    void use(const UnconfirmedBehaviour& behaviour);

    /// Moves to the finding's word.
    void report(int segment, const DecodingFinding& finding);

    [[nodiscard]] Findings take();

private:
    void add(std::string_view rule, fmt::string_view format, fmt::format_args args);

    Findings m_findings;
    UseListener m_listener;
    std::map<std::string_view, int> m_counts; ///< Of each rule. Their names are literals.
    int m_segment = 0;
    int m_word = 0;
};

/// Adds what `into` does not have yet: other rules or places, and other kinds of behaviour.
void mergeFindings(Findings& into, const Findings& more);

} // namespace weir::verify
