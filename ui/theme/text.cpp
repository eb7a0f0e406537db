#include "ui/theme/text.h"

#include "base/text.h"

#include <QFile>
#include <QLabel>

#include <cmath>

namespace weir::ui {

QString qString(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString pathText(const std::filesystem::path& path)
{
    return QFile::decodeName(path.c_str());
}

std::filesystem::path pathFrom(const QString& text)
{
    return QFile::encodeName(text).toStdString();
}

QString bytesText(Bytes bytes)
{
    return qString(formatBytes(bytes));
}

QString exactBytesText(Bytes bytes)
{
    return countOf(bytes, "byte");
}

QString countText(double count)
{
    return qString(formatCount(std::llround(count)));
}

QString countOf(std::int64_t count, const QString& noun)
{
    return qString(counted(count, noun.toStdString()));
}

QString addressText(Bytes address)
{
    return QString("0x%1").arg(address, 5, 16, QChar('0'));
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty()) {
        return {};
    }
    // Tensor names reach 500 characters without a space, so the lines are cut here.
    constexpr qsizetype widest = 100;
    QStringList lines;
    for (QString line : text.split('\n')) {
        while (line.size() > widest) {
            const qsizetype space = line.lastIndexOf(' ', widest);
            const qsizetype cut = space > widest / 2 ? space + 1 : widest;
            lines << line.left(cut);
            line.remove(0, cut);
        }
        lines << line;
    }
    return "<p style='white-space:pre'>" + lines.join('\n').toHtmlEscaped() + "</p>";
}

QLabel* plainLabel(const QString& text, QWidget* parent)
{
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

} // namespace weir::ui
