#include "weights/filter.h"

namespace weir::weights {

Filter partOf(const Filter& filter, Range outputs, Taps rows, Taps columns)
{
    const std::int16_t* all = filter.values.data();
    Values::Vector values;
    for (int output = outputs.begin; output < outputs.end; ++output) {
        for (int y = rows.within.begin; y < rows.within.end; y += rows.step) {
            for (int x = columns.within.begin; x < columns.within.end; x += columns.step) {
                const std::int64_t tap = (std::int64_t{output} * filter.height + y) * filter.width + x;
                values.insert(values.end(), all + tap * filter.inputs, all + (tap + 1) * filter.inputs);
            }
        }
    }
    return {outputs.size(), rows.count(), columns.count(), filter.inputs, std::move(values)};
}

} // namespace weir::weights
