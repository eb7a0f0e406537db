#include "lower/allowance.h"

#include "base/require.h"
#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::lower {
namespace {

std::vector<ValueId> valuesUsedBy(const Operation& operation)
{
    if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
        return {kernel->input.value, kernel->secondInput.value, kernel->output.value};
    }
    if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        return {copy->source, copy->destination};
    }
    std::vector<ValueId> values = std::get<CpuCall>(operation.work).inputs;
    std::ranges::copy(std::get<CpuCall>(operation.work).outputs, std::back_inserter(values));
    return values;
}

struct Usage {
    Range life;
    std::int64_t users = 0;
};

IdVector<ValueId, Usage> usageOf(const Graph& graph)
{
    const int count = graph.operations.count();
    IdVector<ValueId, Usage> usage(graph.values.size());
    for (int position = 0; position < count; ++position) {
        for (const ValueId id : valuesUsedBy(graph.operations[static_cast<OperationId>(position)])) {
            if (exists(id) && !graph.values[id].constant) {
                const Value& value = graph.values[id];
                usage[id].life = usage[id].life.hull({value.isInput || value.isState ? 0 : position,
                                                      value.isOutput || value.isState ? count : position + 1});
                ++usage[id].users;
            }
        }
    }
    return usage;
}

} // namespace

Allowance::Allowance(Bytes constantBytes) : m_bytesAllowed(limits::loweredBytes + 16 * constantBytes) {}

void Allowance::spendBytes(Bytes bytes)
{
    m_bytes += bytes;
    if (m_bytes > m_bytesAllowed) {
        refuse("the model's constants unfold to more than Weir's limit of {}", formatBytes(m_bytesAllowed));
    }
}

void Allowance::spendOnMove()
{
    if (++m_steps > limits::npuOperations) {
        refuse("the model would take more NPU operations than Weir's limit of {}", formatCount(limits::npuOperations));
    }
}

void Allowance::spendOn(const Compute& kernel)
{
    spendOnMove();
    const bool isNew = kernel.filter && m_filters.insert(kernel.filter).second;
    spendBytes(std::ssize(kernel.records) * Bytes{sizeof(weights::ScaleRecord)} +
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

void requireUncrowded(const Graph& graph, const Model& source)
{
    const IdVector<ValueId, Usage> usage = usageOf(graph);
    std::int64_t sharing = 0;
    std::int64_t waiting = 0;
    for (const Usage& each : usage) {
        sharing += each.users * each.users;
        waiting += each.life.size();
    }
    if (sharing > limits::sharingPairs) {
        const auto busiest = std::ranges::max_element(usage, {}, &Usage::users);
        const std::vector<TensorId>& tensors = graph.values[static_cast<ValueId>(busiest - usage.begin())].tensors;
        refuse("{} NPU operations would use {}. That makes {} pairs that share a tensor, and Weir's limit is {}",
               formatCount(busiest->users), tensors.empty() ? "one tensor" : describe(source, tensors.front()),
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
