#include "cuda/emulator/report/text.hpp"

#include <fmt/format.h>

#include "cuda/base/text.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostExcerpts = 8, kLongestExcerpt = 200;

std::string code_in(std::string_view line) {
  if (const size_t comment = line.find("//");
      comment < line.find('"') && !trimmed(line.substr(0, comment)).empty())
    line = line.substr(0, comment);
  std::string code(trimmed(line));
  std::ranges::replace(code, '\t', ' ');
  return code.size() > kLongestExcerpt ? code.substr(0, kLongestExcerpt) + "..." : code;
}

size_t letters_in(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string indented(std::string_view paragraph) {
  std::string shown = "  ";
  for (const char letter : trimmed(paragraph, "\n"))
    shown += letter == '\n' ? "\n  " : std::string(1, letter);
  return shown + '\n';
}

/// Gives what follows the hint.
std::vector<std::string> details_of(const Report& report) {
  std::vector<std::string> all;
  if (!report.account.empty()) all.push_back(report.account);
  for (const auto& [kind, line, text] : report.remarks) {
    if (kind == Remark::Kind::kWarning)
      all.push_back(sentence((line > 0 ? report.source->name_of(line) + ": " : "") + text));
  }
  if (report.cost) {
    std::string costs;
    for (const CostFacts& facts : kCostFacts)
      costs += fmt::format("{}{} {}", costs.empty() ? "" : ", ", facts.label,
                           fmt::group_digits((*report.cost).*facts.count));
    all.push_back(fmt::format("Cost: {}.", costs));
  }
  if (!report.printed.empty()) all.push_back("It printed:\n" + report.printed);
  return all;
}

}  // namespace

std::vector<Excerpt> excerpts_of(const Report& report) {
  std::vector<Excerpt> all;
  int last = 0;
  for (const auto& [line, role] : report.places) {
    if (line == 0) continue;
    if (std::exchange(last, line) == line) {
      all.back().role += (all.back().role.empty() || role.empty() ? "" : "; ") + role;
    } else if (all.size() < kMostExcerpts) {
      all.push_back({report.source->files.at(file_of(line)).name, line_in_file(line),
                     code_in(report.source->quote(line)), role});
    } else {
      break;
    }
  }
  return all;
}

std::vector<Span> spans_of(const Report& report, const std::string& file, std::string_view label) {
  using Style = Span::Style;
  std::vector<Span> spans{{Style::kPlain, file + ": "},
                          {Style::kVerdict, std::string(label)},
                          {Style::kPlain, '\n' + indented(report.summary)}};
  const std::string folder = file.substr(0, file.rfind('/') + 1);
  const std::vector<Excerpt> excerpts = excerpts_of(report);
  for (size_t i = 0; i < excerpts.size(); ++i) {
    const auto& [header, line, code, role] = excerpts[i];
    spans.push_back({Style::kPlace,
                     fmt::format("\n  {}. {}:{}\n", i + 1, header.empty() ? file : folder + header, line)});
    if (!code.empty()) spans.push_back({Style::kPlain, fmt::format("       {}\n", code)});
    const std::string underline = std::string(letters_in(code), '^') + ' ' + role;
    if (underline.size() > 1)
      spans.push_back({Style::kUnderline, fmt::format("       {}\n", trimmed(underline))});
  }
  std::vector<Span> rest;
  if (!report.origin.empty()) rest.push_back({Style::kPlain, indented(report.origin)});
  if (!report.hint.empty()) rest.push_back({Style::kHint, indented("Hint: " + report.hint)});
  for (const std::string& detail : details_of(report)) rest.push_back({Style::kPlain, indented(detail)});
  if (!excerpts.empty() && !rest.empty()) spans.push_back({Style::kPlain, "\n"});
  spans.insert(spans.end(), rest.begin(), rest.end());
  return spans;
}

}  // namespace pixelrace::emu
