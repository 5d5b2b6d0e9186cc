#pragma once

#include <nlohmann/json.hpp>

#include "cuda/emulator/report/report.hpp"

namespace pixelrace::emu {

/// Scripts rely on these keys, which docs/kernel-lab.md lists.
inline nlohmann::ordered_json to_json(const Report& report) {
  using Json = nlohmann::ordered_json;
  Json races = Json::array(), cost, witness;
  for (const Race& race : report.races())
    races.push_back({{"lines", {line_in_file(race.lines().first), line_in_file(race.lines().second)}},
                     {"memory", race.space == Space::kShared ? "shared" : "global"}});
  if (report.cost) {
    for (const CostFacts& facts : kCostFacts) cost[facts.key] = (*report.cost).*facts.count;
  }
  if (report.witness) {
    witness = {{"threads", report.witness->witness.threads}, {"steps", Json::array()}};
    for (const Trace::Step& step : report.witness->steps) {
      if (!step.is_input)
        witness["steps"].push_back(
            {{"thread", step.thread}, {"line", line_in_file(step.line)}, {"text", step.text}});
    }
  }
  return {{"verdict", name_of(report.verdict)},
          {"message", report.message()},
          {"races", races},
          {"schedules", report.schedules},
          {"exhaustive", report.is_exhaustive},
          {"cost", cost},
          {"witness", witness}};
}

}  // namespace pixelrace::emu
