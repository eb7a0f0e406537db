#include "support/runner.h"

#include <QCoreApplication>
#include <QTest>

#include <map>

namespace weir::test {
namespace {

struct Registry {
    std::map<std::string, std::function<std::unique_ptr<QObject>()>> tests;
    std::function<std::unique_ptr<QObject>(int&, char**)> makeApplication = [](int& argc, char** argv) {
        return std::make_unique<QCoreApplication>(argc, argv);
    };
    bool skipped = false;
};

Registry& registry()
{
    static Registry instance;
    return instance;
}

} // namespace

bool registerTest(const char* file, std::function<std::unique_ptr<QObject>()> make)
{
    const std::string subject = std::filesystem::path(file).stem().string().substr(std::string_view("test_").size());
    return registry().tests.emplace(subject, std::move(make)).second;
}

bool registerApplication(std::function<std::unique_ptr<QObject>(int&, char**)> make)
{
    registry().makeApplication = std::move(make);
    return true;
}

std::filesystem::path sourceDirectory()
{
    return qEnvironmentVariable("WEIR_SOURCE_DIR", ".").toStdString();
}

std::filesystem::path dataDirectory()
{
    return sourceDirectory() / "tests" / "data";
}

std::optional<std::filesystem::path> corpusDirectory()
{
    if (qEnvironmentVariableIsEmpty("WEIR_CORPUS")) {
        return std::nullopt;
    }
    return qEnvironmentVariable("WEIR_CORPUS").toStdString();
}

void markSkipped()
{
    registry().skipped = true;
}

} // namespace weir::test

/// Qt Test reports an exception without its message, and throws it on.
static int runGuarded(QObject& test, const QStringList& arguments)
{
    try {
        return QTest::qExec(&test, arguments);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "The exception was: %s\n", error.what());
        std::fflush(nullptr);
        std::_Exit(1);
    }
}

/// test_<suite> [SUBJECT [Qt Test's arguments]], from the checkout. Without a subject, runs every class.
int main(int argc, char** argv)
{
    constexpr int skippedStatus = 77;
    // Qt Test's own crash handler can attach a debugger over and over.
    qputenv("QTEST_DISABLE_STACK_DUMP", "1");
    auto& registry = weir::test::registry();
    const std::unique_ptr<QObject> application = registry.makeApplication(argc, argv);
    QStringList arguments = QCoreApplication::arguments();
    const std::string subject = arguments.size() > 1 ? arguments.takeAt(1).toStdString() : "";
    if (!subject.empty() && !registry.tests.contains(subject)) {
        qCritical("This suite has no test_%s.cpp", subject.c_str());
        return 2;
    }

    int failures = 0;
    for (const auto& [name, make] : registry.tests) {
        if (subject.empty() || subject == name) {
            failures += runGuarded(*make(), arguments);
        }
    }
    if (failures > 0) {
        return 1;
    }
    return registry.skipped && !subject.empty() ? skippedStatus : 0;
}
