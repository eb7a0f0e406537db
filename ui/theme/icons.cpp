#include "ui/theme/theme.h"

#include "base/invariant.h"
#include "ui/theme/pixmaps.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace weir::ui {
namespace {

/// Looks its colour up when it paints, so that icons follow a change of theme.
class RecolouringEngine : public QIconEngine {
public:
    RecolouringEngine(QString name, QColor Colours::* colour) : m_name(std::move(name)), m_colour(colour) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor colour = mode == QIcon::Disabled ? tint(colours().text, 0.4) : colours().*m_colour;
        const int side = std::min(rect.width(), rect.height());
        const QRect square(rect.left(), rect.top() + (rect.height() - side) / 2, side, side);
        if (!paintsPixels(*painter)) {
            render(*painter, square, colour);
            return;
        }
        // Rendering costs far more than copying, and a graph may show two icons on every node.
        const QSize pixels = painter->deviceTransform().mapRect(square).size().expandedTo({1, 1});
        painter->drawPixmap(square, cachedPixmap(m_name + colour.name(), pixels,
                                                 [&](QPainter& onPixmap) { render(onPixmap, {{}, pixels}, colour); }));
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
    void render(QPainter& painter, const QRect& square, const QColor& colour) const
    {
        QFile file(":/icons/" + m_name + ".svg");
        ensure(file.open(QIODevice::ReadOnly), "an icon is missing from resources/icons/bootstrap.txt");
        QSvgRenderer(file.readAll().replace("currentColor", colour.name().toLatin1())).render(&painter, square);
    }

    QString m_name;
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
