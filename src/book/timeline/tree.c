/* A timeline's buckets, in a weight-balanced tree with the parameters (3, 2) that Hirai and
 * Yamamoto (2011) proved sound. Buckets arrive in any order, are found by number or by index, and
 * are linked in without allocating, which a merge that must not fail halfway relies on. */
#include "book/timeline/timeline.h"

size_t lk__tree_count(const time_bucket *root) {
    return root ? root->count : 0;
}

static size_t weight(const time_bucket *root) {
    return lk__tree_count(root) + 1;
}

static void recount(time_bucket *node) {
    node->count = weight(node->child[EARLIER]) + lk__tree_count(node->child[LATER]);
}

/* Lifts the child on `side` into its parent's place. */
static void rotate(time_bucket **link, unsigned side) {
    time_bucket *parent = *link, *child = parent->child[side];
    if (!child) return;
    parent->child[side] = child->child[!side];
    child->child[!side] = parent;
    recount(parent);
    recount(child);
    *link = child;
}

/* After `side` has become heavier, relative to the other, by one bucket. */
static void rebalance(time_bucket **link, unsigned side) {
    time_bucket *node = *link, *heavy = node->child[side];
    recount(node);
    if (!heavy || weight(heavy) <= 3 * weight(node->child[!side])) return;
    if (weight(heavy->child[!side]) >= 2 * weight(heavy->child[side]))
        rotate(&node->child[side], !side);
    rotate(link, side);
}

void lk__tree_insert(time_bucket **root, time_bucket *bucket) {
    if (!*root) {
        bucket->child[EARLIER] = bucket->child[LATER] = NULL;
        bucket->count = 1;
        *root = bucket;
        return;
    }
    unsigned side = bucket->number > (*root)->number;
    lk__tree_insert(&(*root)->child[side], bucket);
    rebalance(root, side);
}

time_bucket *lk__tree_take_end(time_bucket **root, unsigned side) {
    time_bucket *node = *root;
    if (!node) return NULL;
    if (!node->child[side]) {
        *root = node->child[!side];
        return node;
    }
    time_bucket *end = lk__tree_take_end(&node->child[side], side);
    rebalance(root, !side);
    return end;
}

time_bucket *lk__tree_at(time_bucket *root, size_t index) {
    for (;;) {
        size_t earlier = lk__tree_count(root->child[EARLIER]);
        if (index == earlier) return root;
        root = root->child[index > earlier];
        if (index > earlier) index -= earlier + 1;
    }
}

time_bucket *lk__tree_find(time_bucket *root, int64_t number) {
    while (root && root->number != number) root = root->child[number > root->number];
    return root;
}

size_t lk__tree_rank(const time_bucket *root, int64_t number) {
    size_t rank = 0;
    for (; root; root = root->child[number > root->number])
        if (number > root->number) rank += weight(root->child[EARLIER]);
    return rank;
}
