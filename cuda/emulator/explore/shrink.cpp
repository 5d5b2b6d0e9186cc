#include "cuda/emulator/explore/witness.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

constexpr uint64_t kWorkOfShrinking = 20'000'000, kWorkOfAMove = 50;

std::vector<uint32_t> united(std::vector<uint32_t> threads, const std::vector<uint32_t>& more) {
  threads.insert(threads.end(), more.begin(), more.end());
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  return threads;
}

class Shrinker {
 public:
  Shrinker(const Problem& problem, const Finding& failure, const std::function<bool(Stepper&)>& is_the_same,
           Progress& progress)
      : problem_(problem), failure_(failure), is_the_same_(is_the_same), progress_(progress) {}

  std::optional<Witness> shrink(const Witness& run) {
    const std::vector<uint32_t> needed = united(failure_.threads, {});
    std::vector<uint32_t> movers(run.moves.size());
    std::ranges::transform(run.moves, movers.begin(), &Move::thread);
    if (!accept({needed, run.moves}) && !accept({united(needed, run.threads), run.moves}) &&
        !accept({united(needed, movers), run.moves}))
      return std::nullopt;
    drop_pieces(best_.threads, [&](std::vector<uint32_t> threads) {
      threads = united(std::move(threads), needed);
      return threads.size() < best_.threads.size() && accept({threads, best_.moves});
    });
    for (int pass = 0; pass < 2; ++pass) {
      drop_pieces(best_.moves, [&](Moves moves) { return accept({best_.threads, std::move(moves)}); });
      for (size_t i = 0; i < best_.moves.size() && spent_ < kWorkOfShrinking; ++i) simplify(i);
    }
    return Witness{best_.threads, whole_};
  }

 private:
  bool accept(Witness candidate) {
    std::erase_if(candidate.moves, [&](const Move& move) {
      return !std::ranges::binary_search(candidate.threads, move.thread);
    });
    Stepper stepper(problem_, candidate.threads, progress_);
    if (failure_.race) stepper.stop_at(failure_);
    for (const Move& move : candidate.moves) stepper.apply(move);
    stepper.finish();
    spent_ += stepper.executor().work + kWorkOfAMove * count_moves(stepper.moves());
    if (!is_the_same_(stepper)) return false;
    best_ = std::move(candidate);
    whole_ = stepper.moves();
    return true;
  }

  /// This is delta debugging: it tries to drop halves, then quarters, and so on. `keep` takes a list that
  /// will do.
  template <class List, class Keep>
  void drop_pieces(const List& list, const Keep& keep) {
    for (size_t piece = std::bit_ceil(list.size()); piece > 0; piece /= 2) {
      for (size_t at = 0; at < list.size() && spent_ < kWorkOfShrinking;) {
        List rest = list;
        rest.erase(rest.begin() + at, rest.begin() + std::min(at + piece, list.size()));
        if (!keep(std::move(rest))) at += piece;
      }
    }
  }

  void simplify(size_t index) {
    const auto change = [&](const auto& edit) {
      Witness candidate = best_;
      edit(candidate.moves);
      return candidate.moves != best_.moves && accept(std::move(candidate));
    };
    change([&](Moves& moves) { moves[index].holds = false; });
    change([&](Moves& moves) { moves[index].staleness = 0; });
    // A thread's moves are easier to follow side by side.
    change([&](Moves& moves) {
      const auto move = moves.rend() - static_cast<std::ptrdiff_t>(index) - 1;
      const auto earlier = std::find_if(move + 1, moves.rend(),
                                        [&](const Move& other) { return other.thread == move->thread; });
      if (earlier != moves.rend()) std::rotate(move, move + 1, earlier);
    });
  }

  const Problem& problem_;
  const Finding& failure_;
  const std::function<bool(Stepper&)>& is_the_same_;
  Progress& progress_;
  Witness best_;
  Moves whole_;
  uint64_t spent_ = 0;
};

}  // namespace

std::optional<Witness> shrink(const Problem& problem, const Finding& failure, const Witness& run,
                              const std::function<bool(Stepper&)>& is_the_same, Progress& progress) {
  return Shrinker(problem, failure, is_the_same, progress).shrink(run);
}

}  // namespace pixelrace::emu
