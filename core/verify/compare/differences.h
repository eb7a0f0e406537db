#pragma once

#include "model/model.h"

namespace weir::verify {

/// One output of the model, over all runs. After those come the outputs of subgraphs that were run by themselves, and
/// the inputs of any operator that Weir cannot run.
struct OutputComparison {
    Tensor tensor;
    bool isCompared = false;
    std::int64_t elements = 0;
    std::int64_t differing = 0;
    double largestDifference = 0; ///< In stored values.
    int tolerance = 0;
    std::string toleranceReason; ///< A sentence, if there is a tolerance.
    Blob actual;                 ///< Of the first run that is wrong, or else of the first.
    Blob expected;               ///< Likewise; empty if it is not compared.
};

/// Where a wrong result begins.
struct FirstDifference {
    OperatorId layer = none<OperatorId>; ///< An operator of the source model.
    int segment = -1;                    ///< The operator of the compiled file; -1 if none could be tied to the layer.
    int word = -1;                       ///< The command's own, in that operator's stream; -1 if there is none.
    int run = 0;                         ///< Which set of inputs shows it, from 0.
    std::string detail;                  ///< A sentence that names the layer.
};

} // namespace weir::verify
