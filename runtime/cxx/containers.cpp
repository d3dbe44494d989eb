/* What the headers of trees, lists, hash tables and shared pointers leave to the library. */
#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <unordered_map>

namespace std
{

/* A tree hangs from a header, whose parent is the root, and whose left and right are the first and
 * last nodes. Only the header is red: the rest is a treap, ordered by a hash of the nodes'
 * addresses, which keeps it shallow whatever the keys. */
namespace
{

using Node = _Rb_tree_node_base;
using Side = Node *Node::*;
constexpr Side LEFT = &Node::_M_left, RIGHT = &Node::_M_right;

uint64_t priority(const Node *node)
{
    constexpr uint64_t GOLDEN = 0x9e3779b97f4a7c15; /* 2^64 over the golden ratio */
    const uint64_t spread = reinterpret_cast<uintptr_t>(node) * GOLDEN;
    return (spread ^ spread >> 32) * GOLDEN;
}

void replace(const Node *old, Node *replacement)
{
    Node *parent = old->_M_parent;
    if (parent->_M_color == _S_red)
        parent->_M_parent = replacement;
    else
        (parent->_M_left == old ? parent->_M_left : parent->_M_right) = replacement;
    if (replacement)
        replacement->_M_parent = parent;
}

void rotate_up(Node *node)
{
    Node *parent = node->_M_parent;
    const Side own = parent->_M_left == node ? LEFT : RIGHT, inner = own == LEFT ? RIGHT : LEFT;
    replace(parent, node);
    if ((parent->*own = node->*inner))
        (parent->*own)->_M_parent = parent;
    node->*inner = parent;
    parent->_M_parent = node;
}

/* The header comes after the last node, and before the first. */
Node *neighbour(const Node *node, Side ahead, Side behind)
{
    if (node->_M_color == _S_red)
        return node->*behind;
    if (Node *next = node->*ahead) {
        while (next->*behind)
            next = next->*behind;
        return next;
    }
    while (node->_M_parent->_M_color != _S_red && node->_M_parent->*ahead == node)
        node = node->_M_parent;
    return node->_M_parent;
}

} // namespace

/* clang-format off */
Node *_Rb_tree_increment(Node *node) noexcept { return neighbour(node, RIGHT, LEFT); }
Node *_Rb_tree_decrement(Node *node) noexcept { return neighbour(node, LEFT, RIGHT); }
const Node *_Rb_tree_increment(const Node *node) noexcept { return neighbour(node, RIGHT, LEFT); }
const Node *_Rb_tree_decrement(const Node *node) noexcept { return neighbour(node, LEFT, RIGHT); }
/* clang-format on */

void _Rb_tree_insert_and_rebalance(bool on_left, Node *node, Node *parent, Node &header) noexcept
{
    *node = {_S_black, parent, nullptr, nullptr};
    if (parent == &header) {
        header._M_parent = header._M_left = header._M_right = node;
        return;
    }
    const Side side = on_left ? LEFT : RIGHT;
    parent->*side = node;
    if (header.*side == parent)
        header.*side = node;
    while (node->_M_parent != &header && priority(node) > priority(node->_M_parent))
        rotate_up(node);
}

Node *_Rb_tree_rebalance_for_erase(Node *node, Node &header) noexcept
{
    if (header._M_left == node)
        header._M_left = neighbour(node, RIGHT, LEFT);
    if (header._M_right == node)
        header._M_right = neighbour(node, LEFT, RIGHT);
    while (node->_M_left && node->_M_right)
        rotate_up(priority(node->_M_left) > priority(node->_M_right) ? node->_M_left
                                                                     : node->_M_right);
    replace(node, node->_M_left ? node->_M_left : node->_M_right);
    return node;
}

namespace __detail
{

/* A list is a ring that includes its own head. */
namespace
{

void join(_List_node_base *first, _List_node_base *second)
{
    first->_M_next = second;
    second->_M_prev = first;
}

} // namespace

void _List_node_base::_M_hook(_List_node_base *before) noexcept
{
    join(before->_M_prev, this);
    join(this, before);
}

void _List_node_base::_M_unhook() noexcept
{
    join(_M_prev, _M_next);
}

void _List_node_base::_M_transfer(_List_node_base *first, _List_node_base *end) noexcept
{
    if (this == end || first == end)
        return;
    _List_node_base *last = end->_M_prev;
    join(first->_M_prev, end);
    join(_M_prev, first);
    join(last, this);
}

void _List_node_base::_M_reverse() noexcept
{
    _List_node_base *node = this;
    do
        std::swap(node->_M_next, node->_M_prev);
    while ((node = node->_M_prev) != this);
}

void _List_node_base::swap(_List_node_base &a, _List_node_base &b) noexcept
{
    _List_node_base aside = {&aside, &aside};
    aside._M_transfer(a._M_next, &a);
    a._M_transfer(b._M_next, &b);
    b._M_transfer(aside._M_next, &aside);
}

/* A prime, since integers are their own hashes. */
size_t _Prime_rehash_policy::_M_next_bkt(size_t least) const
{
    size_t buckets = least | 1;
    for (size_t factor = 3; factor * factor <= buckets;)
        buckets % factor ? factor += 2 : (buckets += 2, factor = 3);
    _M_next_resize = size_t(float(buckets) * _M_max_load_factor);
    return buckets;
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t held,
                                                        size_t added) const
{
    const size_t needed = _M_bkt_for_elements(held + added);
    if (needed <= buckets)
        return {false, 0};
    return {true, _M_next_bkt(max(needed, _S_growth_factor * buckets))};
}

} // namespace __detail

/* Fowler, Noll and Vo's, with its prime for 32 bits. */
size_t _Hash_bytes(const void *bytes, size_t count, size_t hash)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ static_cast<const uint8_t *>(bytes)[i]) * 16777619;
    return hash;
}

/* Only a request with the tag's own address asks for it, and the header has compared that. */
bool _Sp_make_shared_tag::_S_eq(const type_info &) noexcept
{
    return false;
}

} // namespace std
