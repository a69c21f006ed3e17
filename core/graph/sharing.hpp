// Equal pending calls are one node. A node is filed under its tallest input: in that output's `first_reader`
// if it is free, else in a table. So a chain of any length never touches the table, and stays in the cache.
// Everything here is called under the lock.
#pragma once

#include "graph/node.hpp"

namespace lazycl::graph {

/// `find_equal` and `start_sharing` take only such nodes.
bool is_shareable(const Node& node);
/// The pending or running node that is equal to a draft, or null.
Node* find_equal(Node& draft);
void start_sharing(Node& node);
void stop_sharing(Node& node);

/// While one lives, this thread's calls are equal to no others, if `apart`. It needs no lock.
class KeepApart {
public:
    explicit KeepApart(bool apart);
    ~KeepApart();
    KeepApart(const KeepApart&) = delete;
    KeepApart& operator=(const KeepApart&) = delete;

private:
    bool before_;
};

} // namespace lazycl::graph
