#include "ui/theme/theme.h"

#include "base/invariant.h"

#include <QCache>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace weir::ui {
namespace {

/// Looks its colour up when it paints, so that icons follow a change of theme.
class RecolouringEngine : public QIconEngine {
public:
    RecolouringEngine(const QString& name, QColor Colours::* colour) : m_colour(colour)
    {
        QFile file(":/icons/" + name + ".svg");
        ensure(file.open(QIODevice::ReadOnly), "an icon is missing from resources/icons/bootstrap.txt");
        m_svg = file.readAll();
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor colour = mode == QIcon::Disabled ? tint(colours().text, 0.4) : colours().*m_colour;
        const int side = std::min(rect.width(), rect.height());
        const QRect square(rect.left(), rect.top() + (rect.height() - side) / 2, side, side);
        // Parsing costs far more than drawing, and a graph may show a pin on every node.
        static QCache<QByteArray, QSvgRenderer> parsed;
        const QByteArray svg = QByteArray(m_svg).replace("currentColor", colour.name().toLatin1());
        if (!parsed.contains(svg)) {
            parsed.insert(svg, new QSvgRenderer(svg));
        }
        parsed[svg]->render(painter, square);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new RecolouringEngine(*this); }

private:
    QByteArray m_svg;
    QColor Colours::* m_colour;
};

} // namespace

QIcon themedIcon(const QString& name, QColor Colours::* colour)
{
    return QIcon(new RecolouringEngine(name, colour));
}

QIcon applicationIcon()
{
    return themedIcon("weir");
}

} // namespace weir::ui
