#include "app/kernel/completion.hpp"

#include "cuda/base/text.hpp"
#include "cuda/emulator/compiler/names.hpp"
#include "cuda/emulator/compiler/source_words.hpp"

namespace pixelrace {
namespace {

constexpr size_t kMostOffers = 9;
using Offers = std::vector<Completion::Offer>;

Offers names_after(std::string_view owner, const std::string& text, const Task& task) {
  if (owner.ends_with("Idx") || owner.ends_with("Dim"))
    return {{"x", "across"}, {"y", "down"}, {"z", "in depth"}};
  Offers names;
  if (owner != emu::variable_of_type(text, task.definition().struct_name)) return names;
  for (const auto& [type, name, help] : members_of(task))
    names.push_back({name, help.empty() ? type : std::string(type).append(": ").append(help)});
  return names;
}

/// The word that starts at `typed` is left out.
Offers free_names(const std::string& text, size_t typed, const Task& task) {
  Offers names;
  for (const auto& [name, help] : emu::cuda_names()) names.push_back({std::string(name), std::string(help)});
  if (!task.takes_a_launch()) names.push_back({task.definition().struct_name, "what the kernel is given"});
  for (const EntryPoint& entry : task.definition().entries)
    names.push_back({entry.name, "a kernel of this task"});
  for (const std::string_view word : emu::source_words(text)) {
    const auto at = static_cast<size_t>(word.data() - text.data());
    if (emu::is_a_name(word) && at != typed && (at == 0 || text[at - 1] != '.'))
      names.push_back({std::string(word)});
  }
  return names;
}

}  // namespace

std::vector<TaskMember> members_of(const Task& task) {
  std::vector<TaskMember> members;
  for (const std::string& line : split(task.declarations(), '\n')) {
    const size_t end = line.find(';'), space = line.rfind(' ', end), comment = line.find("//");
    if (end == line.npos || space == line.npos || comment < end) continue;
    members.push_back({line.substr(0, space), line.substr(space + 1, end - space - 1),
                       comment == line.npos ? "" : std::string(trimmed(line.substr(comment + 2), " /"))});
  }
  return members;
}

void Completion::update(const TextBuffer& buffer, const Task& task, bool is_asked_for) {
  offers_.clear();
  chosen_ = 0;
  revision_ = buffer.revision();
  const std::string& text = buffer.text();
  const size_t caret = buffer.caret(), start = buffer.start_of_word(caret);
  const std::string typed = text.substr(start, caret - start), lower = lower_case(typed);
  const bool is_member = start > 0 && text[start - 1] == '.';
  const Ink ink = caret > 0 ? buffer.inks()[caret - 1] : Ink::kPlain;
  if (ink == Ink::kComment || ink == Ink::kLiteral || (!is_asked_for && !is_member && typed.size() < 2))
    return;
  const size_t owner = buffer.start_of_word(is_member ? start - 1 : start);
  for (Offer& offer : is_member ? names_after(text.substr(owner, start - 1 - owner), text, task)
                                : free_names(text, start, task)) {
    if (offer.name == typed && !is_asked_for) return offers_.clear();
    // Nobody remembers which of CUDA's names start with underscores.
    const std::string name = lower_case(offer.name);
    if ((name.starts_with(lower) || name.starts_with("__" + lower)) && offers_.size() < kMostOffers &&
        std::ranges::count(offers_, offer.name, &Offer::name) == 0)
      offers_.push_back(std::move(offer));
  }
}

void Completion::accept(TextBuffer& buffer) {
  const std::string name = offers_.at(chosen_).name;
  close();
  buffer.move_to(buffer.start_of_word(buffer.caret()), true);
  buffer.type(name);
}

}  // namespace pixelrace
