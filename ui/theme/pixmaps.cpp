#include "ui/theme/pixmaps.h"

#include <QPaintEngine>
#include <QPixmapCache>

namespace weir::ui {

bool paintsPixels(const QPainter& painter)
{
    return painter.paintEngine()->type() == QPaintEngine::Raster;
}

QPixmap cachedPixmap(const QString& name, QSize size, const std::function<void(QPainter&)>& paint)
{
    const QString key = QString("%1x%2 ").arg(size.width()).arg(size.height()) + name;
    QPixmap pixmap;
    if (!QPixmapCache::find(key, &pixmap)) {
        pixmap = QPixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(painter);
        painter.end();
        QPixmapCache::insert(key, pixmap);
    }
    return pixmap;
}

} // namespace weir::ui
