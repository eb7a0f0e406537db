#include "compiler/compiler.h"
#include "schedule/frontier.h"

namespace weir {

int choosePoint(const std::vector<FrontierPoint>& frontier, Strategy strategy, std::optional<Bytes> limit)
{
    if (strategy == Strategy::Size || frontier.empty()) {
        return 0;
    }
    int fastest = static_cast<int>(frontier.size()) - 1;
    while (fastest > 0 && limit && frontier[fastest].sramBytes > *limit) {
        --fastest;
    }
    int chosen = fastest;
    while (strategy == Strategy::Balanced && chosen > 0 &&
           frontier[chosen - 1].cycles <= frontier[fastest].cycles * schedule::balancedSlack) {
        --chosen;
    }
    return chosen;
}

} // namespace weir
