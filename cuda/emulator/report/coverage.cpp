#include "cuda/emulator/report/coverage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pixelrace::emu {
namespace {

constexpr size_t kMostStretches = 12;

/// Says which registers only ever hold addresses of local variables, as the code stands from top to bottom.
class LocalPointers {
 public:
  explicit LocalPointers(const Program& program) : program_(program), is_local_(program.registers) {
    // The stack pointer is one of these.
    for (const Special& special : program.specials) {
      if (special.kind == Special::Kind::kZero) is_local_[special.slot] = true;
    }
  }
  bool holds(Slot slot) const {
    if (slot < kConstant) return is_local_[slot];
    const Word value = program_.constants[slot - kConstant];
    return near_region_of(value) < program_.local_regions.size() &&
           value - near_address(near_region_of(value)) <= program_.local_bytes;
  }
  void pass(const Instruction& in) {
    if (in.d < kConstant) is_local_[in.d] = in.op == Op::kCompute && holds(in.a);
  }

 private:
  const Program& program_;
  std::vector<bool> is_local_;
};

std::string listed_lines(const std::set<int>& lines, const Source& source) {
  std::vector<std::string> stretches;
  for (auto first = lines.begin(), last = first; first != lines.end(); first = ++last) {
    while (std::next(last) != lines.end() && *std::next(last) == *last + 1) ++last;
    const std::string file = file_of(*first) > 0 ? " of " + source.files[file_of(*first)].name : "";
    stretches.push_back(first == last
                            ? fmt::format("{}{}", line_in_file(*first), file)
                            : fmt::format("{} to {}{}", line_in_file(*first), line_in_file(*last), file));
  }
  if (stretches.size() > kMostStretches) {
    stretches.resize(kMostStretches);
    stretches.back() = "more";
  }
  const std::string last = stretches.back();
  stretches.pop_back();
  return fmt::format("line{} {}{}{}", lines.size() > 1 ? "s" : "", fmt::join(stretches, ", "),
                     stretches.empty() ? "" : " and ", last);
}

}  // namespace

Coverage::Coverage(const Problem& problem, const SearchResult& found) {
  std::set<int> lines_run, stores_run;
  for (size_t launch = 0; launch < found.reached.size(); ++launch) {
    const Program& program = *problem.device.launches()[launch].program;
    LocalPointers locals(program);
    bool ran = false;
    for (size_t at = 0; at < program.code.size(); ++at) {
      const Instruction& in = program.code[at];
      ran = found.reached[launch][at] != 0 || (ran && program.code[at - 1].op == Op::kCompute);
      (ran ? lines_run : missed_lines).insert(in.line);
      if (in.op == Op::kAtomic || (in.op == Op::kStore && !in.is_in_library && !locals.holds(in.a)))
        (ran ? stores_run : missed_stores).insert(in.line);
      locals.pass(in);
    }
    std::erase_if(missed_lines, [&](int line) {
      const std::string_view text = program.source->quote(line);
      return line == 0 || lines_run.contains(line) ||
             (!text.empty() && text.find_first_not_of(" \t{}") == text.npos);
    });
  }
  std::erase_if(missed_stores, [&](int line) { return line == 0 || stores_run.contains(line); });
}

std::string Coverage::in_words(const Source& source) const {
  std::set<int> stores;
  std::ranges::set_difference(missed_stores, missed_lines, std::inserter(stores, stores.end()));
  std::string what = missed_lines.empty() ? "" : listed_lines(missed_lines, source);
  if (!stores.empty())
    what += fmt::format("{}the store{} on {}", what.empty() ? "" : ", and ", stores.size() > 1 ? "s" : "",
                        listed_lines(stores, source));
  return what.empty() ? "" : sentence(what + " never ran, so that is not checked");
}

}  // namespace pixelrace::emu
