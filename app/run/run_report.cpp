#include "app/run/run_report.hpp"

#include <fmt/format.h>

#include <set>

#include "cuda/emulator/report/report.hpp"

namespace pixelrace {
namespace {

constexpr int kStatusOfAFinding = 3, kStatusOfAnInterruption = 130;

std::set<std::pair<std::string, int>> lines_of(const RunFinding& finding) {
  std::set<std::pair<std::string, int>> lines;
  for (const RunFinding::Place& place : finding.places) lines.emplace(place.file, place.line);
  return lines;
}

Json sarif_location(const RunFinding::Place& place) {
  std::string uri = place.file.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : place.file)
    uri += std::isalnum(byte) != 0 || std::strchr("/._-~", byte) != nullptr
               ? std::string(1, static_cast<char>(byte))
               : fmt::format("%{:02X}", byte);
  Json location{
      {"physicalLocation", {{"artifactLocation", {{"uri", uri}}}, {"region", {{"startLine", place.line}}}}}};
  if (!place.role.empty()) location["message"] = {{"text", place.role}};
  return location;
}

}  // namespace

size_t RunReport::add(const emu::Finding& finding, const emu::Source& source) {
  RunFinding made{std::string(finding.kind),
                  emu::Finding{.message = finding.message, .origin = finding.origin}.text(), finding.hint};
  for (const auto& [line, role] : finding.places) {
    if (line > 0)
      made.places.push_back({source.files.at(emu::file_of(line)).name, emu::line_in_file(line), role});
  }
  const auto known = std::ranges::find_if(findings, [&, lines = lines_of(made)](const RunFinding& each) {
    return each.kind == made.kind && lines_of(each) == lines;
  });
  if (known == findings.end()) {
    findings.push_back(std::move(made));
    return findings.size() - 1;
  }
  ++known->count;
  return known - findings.begin();
}

emu::Verdict RunReport::verdict() const {
  using emu::Verdict;
  if (!findings.empty())
    return findings[0].kind == "race"   ? Verdict::kRace
           : findings[0].kind == "hang" ? Verdict::kHang
                                        : Verdict::kFault;
  if (!error.empty()) return Verdict::kError;
  return was_interrupted || !crash.empty() || (program_status != 0 && launches == 0) ? Verdict::kInconclusive
                                                                                     : Verdict::kRight;
}

int RunReport::exit_status() const {
  return !findings.empty() ? kStatusOfAFinding
         : was_interrupted ? kStatusOfAnInterruption
         : !error.empty()  ? 1
                           : program_status.value_or(1);
}

std::string RunReport::summary() const {
  std::string text = fmt::format("{} in {} launch{}",
                                 findings.empty() ? "no findings" : emu::counted(findings.size(), "finding"),
                                 fmt::group_digits(launches), launches == 1 ? "" : "es");
  if (was_interrupted) return text + ", until the run was interrupted";
  if (!error.empty()) return text + ", but the program could not be checked to its end";
  if (!crash.empty()) return text + ", until the program crashed";
  return text;
}

Json to_json(const RunReport& report) {
  Json findings = Json::array();
  for (const RunFinding& finding : report.findings) {
    Json places = Json::array();
    for (const auto& [file, line, role] : finding.places)
      places.push_back({{"file", file}, {"line", line}, {"role", role}});
    findings.push_back({{"kind", finding.kind},
                        {"message", finding.message},
                        {"hint", finding.hint},
                        {"count", finding.count},
                        {"places", places}});
  }
  Json json{{"format", kFindingsFormat},
            {"verdict", name_of(report.verdict())},
            {"message", !report.error.empty()   ? report.error
                        : !report.crash.empty() ? report.crash
                                                : emu::sentence(report.summary())},
            {"status", report.program_status ? Json(*report.program_status) : Json()},
            {"launches", report.launches},
            {"findings", findings}};
  if (!report.pictures.is_null()) json["pictures"] = report.pictures;
  return json;
}

Json to_sarif(const RunReport& report) {
  Json rules = Json::array(), results = Json::array();
  for (const RunFinding& finding : report.findings) {
    if (const Json rule{{"id", finding.kind}}; std::ranges::count(rules, rule) == 0) rules.push_back(rule);
    Json related = Json::array(), last = Json::array();
    for (const RunFinding::Place& place : finding.places) {
      last = Json::array({sarif_location(place)});
      related.emplace_back(last[0])["id"] = related.size() + 1;
    }
    results.push_back(
        {{"ruleId", finding.kind},
         {"level", "error"},
         {"message", {{"text", emu::Finding{.message = finding.message, .hint = finding.hint}.text()}}},
         {"locations", last},
         {"relatedLocations", related},
         {"occurrenceCount", finding.count}});
  }
  const Json run{
      {"tool", {{"driver", {{"name", "Pixelrace"}, {"version", PIXELRACE_VERSION}, {"rules", rules}}}}},
      {"invocations",
       Json::array({{{"executionSuccessful", report.error.empty() && !report.was_interrupted}}})},
      {"results", results}};
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({run})}};
}

}  // namespace pixelrace
