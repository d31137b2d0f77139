// ports/file_turn.h: a place in the queues of those who want the same files. Readers go together, and a writer alone.
//
// Threads: any thread may use a turn, one at a time. One mutex guards all queues.
//
// A turn joins all its queues at one instant, so turns that are taken earlier never wait for later ones.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <vector>

namespace clause::ports {

enum class Access : uint8_t { read, change };

class FileTurn {
public:
  struct Claim {
    std::string key;
    Access access;
  };

  explicit FileTurn(std::vector<Claim> claims);
  FileTurn(const FileTurn&) = delete;
  FileTurn& operator=(const FileTurn&) = delete;
  // Gives up the place, whether or not the turn had come.
  ~FileTurn();

  bool has_come() const;
  // Calls at once if it has, and else on the thread that ends the last turn ahead. No lock is held.
  void when_come(std::function<void()> action);
  void wait();

private:
  struct Place {
    FileTurn* turn;
    Access access;
    bool admitted;
  };
  using Queue = std::list<Place>;
  struct Queues;

  static Queues& queues();
  static bool may_enter(const Queue& queue, Queue::const_iterator place);

  std::vector<std::pair<std::string, Queue::iterator>> places_;
  size_t places_awaited_ = 0;
  std::function<void()> action_;
};

}  // namespace clause::ports
