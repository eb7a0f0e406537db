#pragma once

// QCustomPlot uses two of the Qt keywords that we switch off. Its header is large, so include this in few files.
#include <QObject>

#define signals Q_SIGNALS
#define foreach Q_FOREACH
#include <qcustomplot.h>
#undef foreach
#undef signals
