#pragma once

#include "support/cases.h"
#include "support/in_parallel.h"
#include "support/runner.h"

#include <QTest>

namespace weir::test {

/// For a `_data` function whose rows need only their names. Qt Test wants a column all the same.
inline void addNamedRows(const std::vector<std::string>& names)
{
    QTest::addColumn<bool>("placeholder");
    for (const std::string& name : names) {
        QTest::newRow(name.c_str()) << true;
    }
}

/// For a `_data` function: a row, named after it, for each case of these groups that has a source model.
inline void addCaseRows(std::initializer_list<std::string_view> groups)
{
    addNamedRows(caseNamesOf(groups));
}

/// For a `_data` function: judges all rows side by side. `faultOf` takes a row's name, and returns nothing if all is
/// well. The test function reports each row with WEIR_VERIFY_JUDGED_ROW().
inline void addJudgedRows(const std::vector<std::string>& names,
                          const std::function<std::string(const std::string&)>& faultOf)
{
    const auto faults = inParallel(names, [&](const std::string& name) -> std::optional<std::string> {
        try {
            return faultOf(name);
        } catch (const CorpusIsMissing&) {
            return std::nullopt;
        } catch (const std::exception& error) {
            return std::string("it threw: ") + error.what();
        }
    });
    QTest::addColumn<bool>("isJudged");
    QTest::addColumn<QString>("fault");
    for (std::size_t row = 0; row < names.size(); ++row) {
        QTest::newRow(names[row].c_str())
            << faults[row].has_value() << QString::fromStdString(faults[row].value_or(""));
    }
}

/// The same, for each case of these groups that has a source model.
inline void addJudgedCases(std::initializer_list<std::string_view> groups,
                           const std::function<std::string(const Case&)>& faultOf)
{
    addJudgedRows(caseNamesOf(groups), [&](const std::string& name) { return faultOf(caseNamed(name)); });
}

/// The case of the row that is being tested.
[[nodiscard]] inline Case currentCase()
{
    return caseNamed(QTest::currentDataTag());
}

/// The error of a result, or a text that no error holds.
template <typename T>
[[nodiscard]] std::string errorOf(const T& result)
{
    return result ? "(no error)" : result.error().message;
}

} // namespace weir::test

/// Skips a row whose case, or group of cases, needs the corpus, if there is none.
#define WEIR_REQUIRE_CASE(name)                                                                                        \
    if (weir::test::needsCorpus(name)) {                                                                               \
        WEIR_REQUIRE_CORPUS();                                                                                         \
    }

/// The whole test function for addJudgedRows().
#define WEIR_VERIFY_JUDGED_ROW()                                                                                       \
    do {                                                                                                               \
        QFETCH(bool, isJudged);                                                                                        \
        QFETCH(QString, fault);                                                                                        \
        if (!isJudged) {                                                                                               \
            WEIR_REQUIRE_CORPUS();                                                                                     \
        }                                                                                                              \
        QVERIFY2(isJudged&& fault.isEmpty(), qPrintable(fault));                                                       \
    } while (false)

/// Fails with the text unless it is empty.
#define WEIR_VERIFY_EMPTY(text)                                                                                        \
    do {                                                                                                               \
        const std::string weirText{std::string_view(text)};                                                            \
        QVERIFY2(weirText.empty(), weirText.c_str());                                                                  \
    } while (false)

/// Fails with the text unless it holds `part`.
#define WEIR_VERIFY_HOLDS(text, part)                                                                                  \
    do {                                                                                                               \
        const std::string weirText{std::string_view(text)};                                                            \
        QVERIFY2(weirText.find(part) != std::string::npos, weirText.c_str());                                          \
    } while (false)
