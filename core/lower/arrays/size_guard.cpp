#include "lower/arrays/size_guard.h"

#include "base/require.h"
#include "lower/arrays/working_graph.h"
#include "model/limits.h"

#include <algorithm>

namespace weir::lower {
namespace {

std::vector<ValueId> valuesUsedBy(const Operation& operation)
{
    std::vector<ValueId> values = readsOf(operation);
    std::ranges::copy(writesOf(operation), std::back_inserter(values));
    return values;
}

struct LiveRange {
    Range life;
    std::int64_t users = 0;
};

IdVector<ValueId, LiveRange> liveRangesOf(const Graph& graph)
{
    const int count = graph.operations.count();
    IdVector<ValueId, LiveRange> lives(graph.values.size());
    for (int position = 0; position < count; ++position) {
        for (const ValueId id : valuesUsedBy(graph.operations[static_cast<OperationId>(position)])) {
            if (!graph.values[id].constant) {
                const Value& value = graph.values[id];
                lives[id].life = lives[id].life.hull({value.isInput || value.isState ? 0 : position,
                                                      value.isOutput || value.isState ? count : position + 1});
                ++lives[id].users;
            }
        }
    }
    return lives;
}

} // namespace

SizeGuard::SizeGuard(Bytes constantBytes) : m_bytesAllowed(limits::loweredBytes + 16 * constantBytes) {}

void SizeGuard::countBytes(Bytes bytes)
{
    m_bytes += bytes;
    if (m_bytes > m_bytesAllowed) {
        refuse("the model's constants unfold to more than Weir's limit of {}", formatBytes(m_bytesAllowed));
    }
}

void SizeGuard::countMove()
{
    if (++m_operations > limits::npuOperations) {
        refuse("the model would take more NPU operations than Weir's limit of {}", formatCount(limits::npuOperations));
    }
}

void SizeGuard::countKernel(const Compute& kernel)
{
    countMove();
    const bool isNew = kernel.filter && m_filters.insert(kernel.filter).second;
    countBytes(std::ssize(kernel.records) * Bytes{sizeof(weights::ScaleRecord)} +
               (isNew ? 2 * std::ssize(kernel.filter->values) : 0));
}

void requireFewKernels(std::int64_t count)
{
    if (count > limits::npuOperations) {
        refuse("it would take {} NPU operations, and Weir's limit is {}", formatCount(count),
               formatCount(limits::npuOperations));
    }
}

void requireRoomFor(std::int64_t count, Bytes bytesEach)
{
    if (count > limits::tensorBytes / bytesEach) {
        refuse("compiling it would take a table of {}, and Weir's limit is {}", formatBytes(count * bytesEach),
               formatBytes(limits::tensorBytes));
    }
}

void requireUncrowded(const Graph& graph, const std::function<std::string(TensorId)>& describe)
{
    const IdVector<ValueId, LiveRange> lives = liveRangesOf(graph);
    std::int64_t sharing = 0;
    std::int64_t waiting = 0;
    for (const LiveRange& each : lives) {
        sharing += each.users * each.users;
        waiting += each.life.size();
    }
    if (sharing > limits::sharingPairs) {
        const auto busiest = std::ranges::max_element(lives, {}, &LiveRange::users);
        const std::vector<TensorId>& tensors = graph.values[static_cast<ValueId>(busiest - lives.begin())].tensors;
        refuse("{} NPU operations would use {}. That makes {} pairs that share a tensor, and Weir's limit is {}",
               formatCount(busiest->users), tensors.empty() ? "one tensor" : describe(tensors.front()),
               formatCount(sharing), formatCount(limits::sharingPairs));
    }
    if (waiting > limits::livePairs) {
        refuse("the model has {} operations with {} tensors live at each, on average, and Weir's limit for that "
               "product is {}",
               formatCount(graph.operations.count()), formatCount(waiting / graph.operations.count()),
               formatCount(limits::livePairs));
    }
}

} // namespace weir::lower
