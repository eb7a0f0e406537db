#pragma once

#include <QObject>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace weir::test {

/// Lets main() find a test class by its file's name, less "test_" and ".cpp".
bool registerTest(const char* file, std::function<std::unique_ptr<QObject>()> make);

/// Replaces the QCoreApplication that tests run under, for a suite that needs widgets.
bool registerApplication(std::function<std::unique_ptr<QObject>(int& argc, char** argv)> make);

/// The checkout.
[[nodiscard]] std::filesystem::path sourceDirectory();

/// tests/data.
[[nodiscard]] std::filesystem::path dataDirectory();

/// The folder that WEIR_CORPUS names, which holds `real`, `field` and `configs`.
[[nodiscard]] std::optional<std::filesystem::path> corpusDirectory();

/// Makes CTest report this test class as skipped, unless something fails.
void markSkipped();

} // namespace weir::test

#define WEIR_TEST(Class)                                                                                               \
    static const bool registered##Class = weir::test::registerTest(__FILE__, [] { return std::make_unique<Class>(); });

/// Skips a test function that needs other people's files; in initTestCase(), the whole class.
#define WEIR_REQUIRE_CORPUS()                                                                                          \
    if (!weir::test::corpusDirectory()) {                                                                              \
        weir::test::markSkipped();                                                                                     \
        QSKIP("WEIR_CORPUS is not set");                                                                               \
    }
