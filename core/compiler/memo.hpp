#pragma once

#include <map>
#include <mutex>

namespace lazycl::compiler {

/// Answers that are kept. Thread-safe, though two threads may each work out the same one.
template <class Key, class Answer>
class Memo {
public:
    template <class Make>
    Answer find_or_make(const Key& key, const Make& make) const {
        std::unique_lock lock{mutex_};
        if (const auto found = answers_.find(key); found != answers_.end()) return found->second;
        lock.unlock();
        Answer answer = make();
        lock.lock();
        if (answers_.size() >= most_answers) answers_.clear();
        return answers_.emplace(key, std::move(answer)).first->second;
    }

private:
    /// Past this, it starts afresh.
    static constexpr std::size_t most_answers = 1024;

    mutable std::mutex mutex_;
    mutable std::map<Key, Answer> answers_;
};

} // namespace lazycl::compiler
