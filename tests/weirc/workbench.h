#pragma once

#include <QJsonDocument>
#include <QStringList>
#include <QTemporaryDir>

namespace weir::test {

struct Outcome {
    int status = -1; ///< Also for a crash.
    QString out;
    QString err;

    [[nodiscard]] QJsonDocument json() const { return QJsonDocument::fromJson(out.toUtf8()); }
};

/// An empty folder in which `weirc` runs as a process.
class Workbench {
public:
    /// Starts with the model of this case as `m.tflite`.
    explicit Workbench(const char* caseName = "nets/cascade_separable");

    /// `line` is split as a shell would, and `weirc` is its first word.
    Outcome weirc(const QString& line) const;

    /// With `weirc` on the path.
    Outcome shell(const QString& script) const;

    void write(const QString& name, const QByteArray& content) const;
    [[nodiscard]] QByteArray read(const QString& name) const;

    /// Every file, hidden ones too, sorted.
    [[nodiscard]] QStringList files() const;

private:
    QTemporaryDir m_folder;
};

/// The model of a case in tests/data.
[[nodiscard]] QByteArray caseFile(const char* caseName);

[[nodiscard]] inline QByteArray byteArrayOf(const std::vector<std::uint8_t>& bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)};
}

} // namespace weir::test

#define WEIR_VERIFY_HAS(text, part) QVERIFY2((text).contains(part), qPrintable(text))
