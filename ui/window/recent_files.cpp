#include "ui/window/recent_files.h"

#include "base/files.h"
#include "ui/theme/text.h"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>

namespace weir::ui {

QStringList RecentFiles::paths() const
{
    QStringList paths = QSettings().value("recentFiles").toStringList();
    paths.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    return paths;
}

void RecentFiles::add(const QString& path)
{
    constexpr int most = 8;
    if (!m_records) {
        return;
    }
    const QString absolute = QFileInfo(path).absoluteFilePath();
    QStringList list = paths();
    list.removeAll(absolute);
    list.prepend(absolute);
    QSettings().setValue("recentFiles", list.mid(0, most));
}

QStringList exampleNames()
{
    QStringList names;
    for (const QFileInfo& file : QDir(":/examples").entryInfoList({"*.tflite"}, QDir::Files, QDir::Name)) {
        names << file.completeBaseName();
    }
    return names;
}

QString exampleSummary(const QString& name)
{
    static const QMap<QString, QString> summaries = {{"image_classifier", "Cascades, to fit a tight budget"},
                                                     {"keyword_spotter", "A small audio model"},
                                                     {"segmenter", "Skip connections, and work on the CPU"}};
    return summaries.value(name);
}

std::optional<Bytes> exampleSramBudget(const QString& name)
{
    return name == "image_classifier" ? std::optional<Bytes>(40 * 1024) : std::nullopt;
}

QString unpackExample(const QString& name)
{
    QFile resource(":/examples/" + name + ".tflite");
    const QByteArray content = resource.open(QIODevice::ReadOnly) ? resource.readAll() : QByteArray();
    const Blob bytes(content.begin(), content.end());
    QString path;
    for (const auto place : {QStandardPaths::AppDataLocation, QStandardPaths::TempLocation}) {
        path = QStandardPaths::writableLocation(place) + "/examples/" + name + ".tflite";
        const Result<Blob> existing = readFile(pathFrom(path));
        if ((existing && *existing == bytes) || writeFile(pathFrom(path), bytes)) {
            break;
        }
    }
    return path;
}

} // namespace weir::ui
