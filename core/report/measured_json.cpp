#include "report/json.h"
#include "settings/names.h"

namespace weir::report {
namespace {

Json timedWorkJson(const board::TimedWork& work)
{
    Json json = {{"label", work.label},
                 {"result", nameOf(work.result)},
                 {"measured_seconds", work.seconds ? Json(*work.seconds) : Json()},
                 {"estimated_seconds", work.estimatedSeconds}};
    if (!work.words.empty()) {
        json.update({{"operator", work.fileOperator},
                     {"words", Json::array({work.words.begin, work.words.end})},
                     {"layers", arrayOf(work.layers, idJson<analyse::LayerId>)},
                     {"cascade", idJson(work.cascade)}});
    }
    return json;
}

Json diagnosisJson(const board::Diagnosis& diagnosis)
{
    return {{"severity", nameOf(diagnosis.severity)},
            {"key", diagnosis.key},
            {"finding", diagnosis.finding},
            {"remedy", diagnosis.remedy},
            {"layers", arrayOf(diagnosis.layers, idJson<analyse::LayerId>)}};
}

Json calibrationJson(const board::Calibration& calibration)
{
    const auto errorJson = [](const std::optional<board::ErrorChange>& error) {
        return error ? Json{{"stated", error->before}, {"fitted", error->after}} : Json();
    };
    const auto figureJson = [](const board::FittedFigure& figure) {
        static constexpr std::array units = {"hertz", "bytes-per-second", "cycles"};
        return Json{{"name", figure.name},
                    {"unit", units.at(static_cast<std::size_t>(figure.unit))},
                    {"stated", figure.before},
                    {"fitted", figure.after}};
    };
    return {{"figures", arrayOf(calibration.figures, figureJson)},
            {"transfers_error", errorJson(calibration.ofTransfers)},
            {"regions_error", errorJson(calibration.ofRegions)},
            {"parts_error", errorJson(calibration.ofParts)}};
}

} // namespace

void addMeasurement(Json& report, const board::Measurement* measurement)
{
    if (measurement == nullptr) {
        return;
    }
    const board::Measurement& m = *measurement;
    const auto probeJson = [](const board::ProbeResult& probe) {
        return Json{{"name", probe.name}, {"reading", probe.reading}, {"result", nameOf(probe.result)}};
    };
    report["measured"] = {{"origin", m.isFromBoard ? "board" : "virtual-platform"},
                          {"export_hash", m.exportHash},
                          {"verdict", nameOf(m.verdict)},
                          {"headline", m.headline},
                          {"diagnoses", arrayOf(m.diagnoses, diagnosisJson)},
                          {"probes", arrayOf(m.probes, probeJson)},
                          {"confirmed", namesOf(m.profile.confirmed)},
                          {"refuted", namesOf(m.profile.refuted)},
                          {"measured_seconds", m.total ? Json(m.total->measured) : Json()},
                          {"estimated_seconds", m.total ? Json(m.total->estimated) : Json()},
                          {"regions", arrayOf(m.regions, timedWorkJson)},
                          {"parts", arrayOf(m.parts, timedWorkJson)},
                          {"transfers", arrayOf(m.transfers, timedWorkJson)},
                          {"calibration", m.calibration ? calibrationJson(*m.calibration) : Json()}};
}

} // namespace weir::report
