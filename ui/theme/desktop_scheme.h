#pragma once

#include <QDBusVariant>
#include <QObject>

class QDBusConnection;

namespace weir::ui {

/// Hears from the desktop's settings portal whether it is dark, which Qt 6.4 does not tell an application.
class DesktopScheme : public QObject {
    Q_OBJECT

public:
    DesktopScheme(QDBusConnection bus, QObject* parent);

Q_SIGNALS:
    /// With the first answer, and with each change. Never, if there is no portal.
    void changed(bool prefersDark);

private Q_SLOTS:
    void takeAnswer(const QDBusVariant& value);
    void takeChange(const QString& group, const QString& key, const QDBusVariant& value);
};

} // namespace weir::ui
