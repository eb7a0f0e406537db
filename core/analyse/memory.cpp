#include "analyse/address_map.h"
#include "analyse/queries.h"
#include "analyse/stages.h"

namespace weir::analyse {
namespace {

constexpr std::size_t peaksListed = 3;

/// Neighbouring rows of one buffer that live and die together.
struct Piece {
    ByteRange bytes;
    Range steps;
    BufferId buffer;
    int rows;
};

ByteRange bytesOfRow(const Buffer& buffer, int row)
{
    const int slot = buffer.rows[row].slot;
    const Bytes begin = buffer.bytes.begin + slot * buffer.rowBytes;
    const bool isLast = buffer.rows.size() == 1 || slot == buffer.slots - 1;
    return buffer.bytes.intersection({begin, isLast ? buffer.bytes.end : begin + buffer.rowBytes});
}

/// The pieces that are live at any of `steps`, in order of birth.
std::vector<Piece> piecesOf(const Analysis& analysis, const MemoryUse& memory, Range steps)
{
    std::vector<Piece> pieces;
    for (const BufferId id : analysis.buffers.ids()) {
        const Buffer& buffer = analysis.buffers[id];
        if (buffer.region != memory.region || !buffer.steps.overlaps(steps)) {
            continue;
        }
        for (int row = 0; row < std::ssize(buffer.rows); ++row) {
            const Piece piece{bytesOfRow(buffer, row).intersection({0, memory.size}), buffer.rows[row].steps, id, 1};
            if (piece.bytes.empty() || !piece.steps.overlaps(steps)) {
                continue;
            }
            Piece* last = pieces.empty() ? nullptr : &pieces.back();
            if (last && last->buffer == id && last->steps == piece.steps && last->bytes.end == piece.bytes.begin) {
                last->bytes.end = piece.bytes.end;
                ++last->rows;
            } else {
                pieces.push_back(piece);
            }
        }
    }
    std::stable_sort(pieces.begin(), pieces.end(),
                     [](const Piece& a, const Piece& b) { return a.steps.begin < b.steps.begin; });
    return pieces;
}

/// Counts each live byte once, for the piece that needs it longest. So no byte is freed while another piece needs it.
class Occupancy {
public:
    explicit Occupancy(const std::vector<Piece>& pieces) : m_pieces(pieces), m_owned(pieces.size()) {}

    /// Calls `changed(piece, bytes)` for each gain or loss.
    template <typename Listener>
    void claim(int index, const Listener& changed)
    {
        const Piece& piece = m_pieces[index];
        Bytes gained = piece.bytes.size();
        m_kept.clear();
        m_owners.visit(piece.bytes, [&](ByteRange part, int owner) {
            if (m_pieces[owner].steps.end >= piece.steps.end) {
                m_kept.emplace_back(part, owner);
                gained -= part.size();
            } else if (m_pieces[owner].steps.end > piece.steps.begin) {
                m_owned[owner] -= part.size();
                changed(m_pieces[owner], -part.size());
            }
        });
        m_owners.assign(piece.bytes, index);
        for (const auto& [part, owner] : m_kept) {
            m_owners.assign(part, owner);
        }
        m_owned[index] = gained;
        changed(piece, gained);
    }

    [[nodiscard]] Bytes owned(int index) const { return m_owned[index]; }

private:
    const std::vector<Piece>& m_pieces;
    std::vector<Bytes> m_owned;
    AddressMap<int> m_owners; ///< Dead pieces stay until they are overwritten.
    std::vector<std::pair<ByteRange, int>> m_kept;
};

std::vector<LiveBytes> liveBytesOf(const Analysis& analysis, const MemoryUse& memory)
{
    const int stepCount = static_cast<int>(analysis.steps.size());
    const std::vector<Piece> pieces = piecesOf(analysis, memory, {0, stepCount});
    std::vector<LiveBytes> live(stepCount + 1); // First as differences from the step before.
    Occupancy occupancy(pieces);
    for (int i = 0; i < std::ssize(pieces); ++i) {
        occupancy.claim(i, [&](const Piece& piece, Bytes change) {
            const Buffer& buffer = analysis.buffers[piece.buffer];
            const auto band = static_cast<std::size_t>(bandOf(buffer.kind));
            live[pieces[i].steps.begin].bands[band] += change;
            live[piece.steps.end].bands[band] -= change;
            if (pieces[i].steps.begin < buffer.prefetchedUntil) {
                live[pieces[i].steps.begin].prefetched += change;
                live[buffer.prefetchedUntil].prefetched -= change;
            }
        });
    }
    live.pop_back();
    for (int step = 1; step < stepCount; ++step) {
        live[step].prefetched += live[step - 1].prefetched;
        for (std::size_t band = 0; band < allBands.size(); ++band) {
            live[step].bands[band] += live[step - 1].bands[band];
        }
    }
    return live;
}

/// Empty if the step does not use it.
std::string useBy(const Analysis& analysis, BufferId id, const Step& step)
{
    const program::CommandNote& note = step.note;
    if (step.kind == StepKind::Wait || !exists(step.layer)) {
        return "";
    }
    const bool reads = note.reads(id);
    if (note.output.buffer == id) {
        const char* verb = analysis.buffers[id].kind == program::BufferKind::Weights ? "loaded for "
                           : reads                                                   ? "updated in place by "
                                                                                     : "written by ";
        return verb + labelOf(analysis, step.layer);
    }
    return reads ? "read by " + labelOf(analysis, step.layer) : "";
}

std::string whyLive(const Analysis& analysis, BufferId id, int index)
{
    const Buffer& buffer = analysis.buffers[id];
    const Step& step = analysis.steps[index];
    const Range running = step.chainSteps.hull({index, index + 1});
    for (int member = running.begin; member < running.end; ++member) {
        if (std::string use = useBy(analysis, id, analysis.steps[member]); !use.empty()) {
            return use;
        }
    }
    if (index < buffer.prefetchedUntil) {
        return "prefetched for " + labelOf(analysis, analysis.steps[buffer.prefetchedUntil].layer);
    }
    for (const LayerId reader : buffer.readers) {
        if (analysis.layers[reader].steps.back() >= index) {
            return (reader == step.layer && step.kind == StepKind::Cpu ? "read by " : "kept for ") +
                   labelOf(analysis, reader);
        }
    }
    if (buffer.kind == program::BufferKind::State) {
        return "kept for the next inference";
    }
    if (exists(buffer.call)) {
        return "kept for the copies of " + labelOf(analysis, buffer.call);
    }
    return buffer.holdsOutput ? "kept for the application to read" : "allocated, though nothing reads it again";
}

std::vector<Peak> peaksOf(const Analysis& analysis, const MemoryUse& memory)
{
    const auto height = [&](int step) {
        return std::pair{memory.live[step].total(), analysis.steps[step].kind == StepKind::Kernel};
    };
    std::vector<int> highest(analysis.cascades.size() + analysis.layers.size() + 1, noStep);
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        const Step& step = analysis.steps[i];
        int& best =
            highest[exists(step.cascade) ? indexOf(step.cascade) : analysis.cascades.count() + 1 + indexOf(step.layer)];
        best = best == noStep || height(i) > height(best) ? i : best;
    }
    std::erase(highest, noStep);
    std::sort(highest.begin(), highest.end(),
              [&](int a, int b) { return height(a) != height(b) ? height(a) > height(b) : a < b; });
    highest.resize(std::min(highest.size(), peaksListed));
    std::vector<Peak> peaks;
    peaks.reserve(highest.size());
    for (const int step : highest) {
        if (peaks.empty() || memory.live[step].total() > 0) {
            peaks.push_back(liveAt(analysis, memory, step));
        }
    }
    return peaks;
}

MemoryUse useOf(const Analysis& analysis, int region, std::string name, Bytes size)
{
    MemoryUse memory{region, std::move(name), size, {}, {}};
    memory.live = liveBytesOf(analysis, memory);
    memory.peaks = peaksOf(analysis, memory);
    return memory;
}

} // namespace

Peak liveAt(const Analysis& analysis, const MemoryUse& memory, int step)
{
    const std::vector<Piece> pieces = piecesOf(analysis, memory, {step, step + 1});
    Occupancy occupancy(pieces);
    for (int i = 0; i < std::ssize(pieces); ++i) {
        occupancy.claim(i, [](const Piece&, Bytes) {});
    }
    std::map<BufferId, LiveBuffer> terms;
    for (int i = 0; i < std::ssize(pieces); ++i) {
        LiveBuffer& term = terms[pieces[i].buffer];
        term.bytes += occupancy.owned(i);
        term.sharedBytes += pieces[i].bytes.size() - occupancy.owned(i);
        term.rows += pieces[i].rows;
    }
    Peak peak;
    peak.step = step;
    for (auto& [id, term] : terms) {
        const Buffer& buffer = analysis.buffers[id];
        const double share = static_cast<double>(term.bytes) / static_cast<double>(buffer.bytes.size());
        term.buffer = id;
        term.paddingBytes = static_cast<Bytes>(share * static_cast<double>(buffer.paddingBytes()));
        term.isPrefetched = step < buffer.prefetchedUntil;
        term.reason = whyLive(analysis, id, step);
        peak.liveBytes += term.bytes;
        peak.terms.push_back(std::move(term));
    }
    std::stable_sort(peak.terms.begin(), peak.terms.end(),
                     [](const LiveBuffer& a, const LiveBuffer& b) { return a.bytes > b.bytes; });
    peak.unusedBytes = memory.size - peak.liveBytes;
    return peak;
}

Peak featureMapPeak(const Analysis& analysis)
{
    const std::vector<LiveBytes>& live = analysis.sram().live;
    const auto highest =
        std::ranges::max_element(live, {}, [](const LiveBytes& one) { return one.total() - one.of(Band::Weights); });
    if (highest == live.end()) {
        return {};
    }
    Peak peak = liveAt(analysis, analysis.sram(), static_cast<int>(highest - live.begin()));
    std::erase_if(peak.terms, [&](const LiveBuffer& term) {
        return analysis.buffers[term.buffer].kind == program::BufferKind::Weights;
    });
    peak.liveBytes -= highest->of(Band::Weights);
    peak.unusedBytes += highest->of(Band::Weights);
    return peak;
}

void addMemories(Analysis& analysis, const program::Program& program, const Model& model, const Target& target)
{
    const bool dedicated = target.mode() == MemoryMode::DedicatedSram;
    const bool inDram = target.ports[target.arenaPort].kind == MemoryKind::Dram;
    // ExecuTorch has no arena.
    const char* dramName = model.dialect == Dialect::Tosa || model.ptePart ? "DRAM" : "DRAM arena";
    analysis.memories.push_back(useOf(analysis, program::arenaRegion, inDram ? dramName : "SRAM", program.arenaBytes));
    // Older compilers declare a cache as large as the arena even where no command addresses it.
    const bool usesCache = std::any_of(analysis.buffers.begin(), analysis.buffers.end(),
                                       [](const Buffer& buffer) { return buffer.region == program::cacheRegion; });
    if (dedicated || usesCache) {
        analysis.memories.insert(dedicated ? analysis.memories.begin() : analysis.memories.end(),
                                 useOf(analysis, program::cacheRegion, "SRAM cache", program.cacheBytes));
    }
}

} // namespace weir::analyse
