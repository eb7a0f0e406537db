#include "verify/common/findings_log.h"

#include <algorithm>
#include <utility>

namespace weir::verify {
namespace {

constexpr int mostOfOneRule = 100;

void sortByPlace(std::vector<Violation>& violations)
{
    std::stable_sort(violations.begin(), violations.end(), [](const Violation& a, const Violation& b) {
        return std::pair(a.segment, a.word) < std::pair(b.segment, b.word);
    });
}

} // namespace

void FindingsLog::add(std::string_view rule, fmt::string_view format, fmt::format_args args)
{
    if (++m_counts[rule] <= mostOfOneRule) {
        m_findings.violations.push_back({std::string(rule), m_segment, m_word, fmt::vformat(format, args)});
    }
}

void FindingsLog::use(const UnconfirmedBehaviour& behaviour)
{
    if (m_listener) {
        m_listener(behaviour.behaviour, m_word);
    }
    for (UnconfirmedUse& known : m_findings.unconfirmed) {
        if (known.name == behaviour.name) {
            ++known.count;
            return;
        }
    }
    m_findings.unconfirmed.push_back(
        {std::string(behaviour.name), std::string(behaviour.description), 1, m_segment, m_word, behaviour.isAllowed});
}

void FindingsLog::report(int segment, const DecodingFinding& finding)
{
    moveTo(segment, finding.word);
    if (finding.kind == DecodingFinding::Kind::Unconfirmed) {
        use({finding.name, finding.detail});
    } else {
        violation(finding.name, "{}", finding.detail);
    }
}

Findings FindingsLog::take()
{
    sortByPlace(m_findings.violations);
    m_counts.clear();
    return std::exchange(m_findings, {});
}

void setAsideConfirmed(Findings& findings, const Behaviours& confirmed)
{
    for (UnconfirmedUse& use : std::exchange(findings.unconfirmed, {})) {
        const bool isConfirmed = confirmed.contains(behaviourNamed(use.name).value());
        (isConfirmed ? findings.confirmed : findings.unconfirmed).push_back(std::move(use));
    }
}

void mergeFindings(Findings& into, const Findings& more)
{
    const auto oldCount = std::ssize(into.violations);
    for (const Violation& added : more.violations) {
        const auto sameRule = [&](const Violation& old) { return old.rule == added.rule; };
        const auto same = [&](const Violation& old) {
            return old.segment == added.segment && old.word == added.word && sameRule(old);
        };
        if (std::none_of(into.violations.begin(), into.violations.begin() + oldCount, same) &&
            std::count_if(into.violations.begin(), into.violations.end(), sameRule) < mostOfOneRule) {
            into.violations.push_back(added);
        }
    }
    sortByPlace(into.violations);
    for (const UnconfirmedUse& added : more.unconfirmed) {
        if (std::none_of(into.unconfirmed.begin(), into.unconfirmed.end(),
                         [&](const UnconfirmedUse& old) { return old.name == added.name; })) {
            into.unconfirmed.push_back(added);
        }
    }
}

} // namespace weir::verify
