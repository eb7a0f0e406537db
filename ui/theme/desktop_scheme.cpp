#include "ui/theme/desktop_scheme.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>

namespace weir::ui {
namespace {

constexpr const char* portalService = "org.freedesktop.portal.Desktop";
constexpr const char* portalPath = "/org/freedesktop/portal/desktop";
constexpr const char* portalInterface = "org.freedesktop.portal.Settings";
constexpr const char* schemeGroup = "org.freedesktop.appearance";
constexpr const char* schemeKey = "color-scheme";
constexpr unsigned darkScheme = 1;

} // namespace

DesktopScheme::DesktopScheme(QDBusConnection bus, QObject* parent) : QObject(parent)
{
    // Slots are matched by the names of their types.
    qRegisterMetaType<QDBusVariant>();
    bus.connect({}, portalPath, portalInterface, "SettingChanged", this,
                SLOT(takeChange(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    question << QString(schemeGroup) << QString(schemeKey);
    bus.callWithCallback(question, this, SLOT(takeAnswer(QDBusVariant)));
}

void DesktopScheme::takeAnswer(const QDBusVariant& value)
{
    // Read() wraps its value twice.
    const QVariant inner = value.variant();
    Q_EMIT changed((inner.canConvert<QDBusVariant>() ? inner.value<QDBusVariant>().variant() : inner).toUInt() ==
                   darkScheme);
}

void DesktopScheme::takeChange(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group == schemeGroup && key == schemeKey) {
        takeAnswer(value);
    }
}

} // namespace weir::ui
