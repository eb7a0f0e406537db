#pragma once

#include "lower/lower.h"
#include "support/case_rows.h"
#include "support/model_builder.h"

namespace weir::test {

/// A model and its graph, with what tests ask about them.
struct Lowered {
    Model model;
    lower::LoweringSettings settings;
    graph::Graph graph;

    explicit Lowered(Model source, lower::LoweringSettings given = {});

    /// What the verifier finds, or how two inferences on random inputs differ from the reference kernels', in the graph
    /// or in an alternative. Empty if all is well, and otherwise followed by the graph.
    [[nodiscard]] std::string fault() const;

    /// The first word of each operation's dump: "conv add copy cpu".
    [[nodiscard]] std::string kinds() const;

    [[nodiscard]] const graph::Compute& kernel(int operation) const;
    [[nodiscard]] const graph::Outcome& outcome(int op) const { return graph.outcomes[static_cast<OperatorId>(op)]; }
    [[nodiscard]] int cpuOperators() const;
    [[nodiscard]] int regions() const;
};

} // namespace weir::test

/// The graph is sound, gives the reference's results, and has exactly these operations.
#define WEIR_VERIFY_LOWERED(lowered, expectedKinds)                                                                    \
    do {                                                                                                               \
        WEIR_VERIFY_EMPTY((lowered).fault());                                                                          \
        QCOMPARE(QString::fromStdString((lowered).kinds()), QString(expectedKinds));                                   \
    } while (false)
