#pragma once

#include "compiler/compilation.h"

#include <QWidget>

namespace weir::ui {

/// One side of a comparison.
struct NamedCompilation {
    QString name;
    SharedCompilation compilation;
};

/// Two SRAM charts, each under its cascades, on one scale of bytes and one of time.
class MemoryCharts : public QWidget {
public:
    MemoryCharts();

    /// Shows `placeholder` unless both have a compilation.
    void setSides(const std::array<NamedCompilation, 2>& sides, const QString& placeholder);

    [[nodiscard]] QSize minimumSizeHint() const override { return {160, 90}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::array<NamedCompilation, 2> m_sides;
    QString m_placeholder;
};

} // namespace weir::ui
