// A work-item reduces whole spans by itself. This is the plain kernel, and with LONGEST the one for CPUs.

// Finished subtrees wait on a stack, the largest at the bottom. The `ordinal`th of one size completes as many
// larger ones as the number ends in one bits.
INLINE int push(Node* stack, int top, Node node, uint ordinal) {
    for (; ordinal & 1; ordinal >>= 1) node = join(stack[--top], node);
    stack[top] = node;
    return top + 1;
}

#define LOAD_FOUR(p) vload4(0, p)
#define LOAD_EIGHT(p) vload8(0, p)

#if defined(LONGEST) && !defined(ARGMAX)
// Joins the neighbours among the sixteen lanes of a and b.
INLINE real8 pairs(real8 a, real8 b) {
    real8 left = (real8)(a.even, b.even), right = (real8)(a.odd, b.odd);
    return MERGE(left, right, 8);
}

INLINE real8 fours(INPUTS, ulong i) {
    return pairs(pairs(TERMS(LOAD_EIGHT, i), TERMS(LOAD_EIGHT, i + 8)),
                 pairs(TERMS(LOAD_EIGHT, i + 16), TERMS(LOAD_EIGHT, i + 24)));
}

INLINE Node join_128(INPUTS, ulong i) {
    real8 sixteens = pairs(pairs(fours(INPUT_NAMES, i), fours(INPUT_NAMES, i + 32)),
                           pairs(fours(INPUT_NAMES, i + 64), fours(INPUT_NAMES, i + 96)));
    return join(join_leaves(sixteens.lo, 0), join_leaves(sixteens.hi, 0));
}
#endif

INLINE Node reduce_span(INPUTS, ulong first, uint count) {
    if (count == 0) return leaf(EMPTY, 0);
    Node stack[16];
    int top = 0;
    uint at = 0;
#if defined(LONGEST) && !defined(ARGMAX)
    for (uint i = 0; at + 128 <= count; i++, at += 128)
        top = push(stack, top, join_128(INPUT_NAMES, first + at), i);
#endif
    for (uint i = 0; at + 8 <= count; i++, at += 8) {
        Node left = join_leaves(TERMS(LOAD_FOUR, first + at), at);
        top = push(stack, top, join(left, join_leaves(TERMS(LOAD_FOUR, first + at + 4), at + 4)), i);
    }
    for (uint i = 0; at < count; i++, at++) top = push(stack, top, leaf(TERMS(LOAD_ONE, first + at), at), i);
    Node node = stack[--top];
    while (top > 0) node = join(stack[--top], node);
    return node;
}

// The inputs start at element `base`.
#define REDUCE(i, base)                                                                                      \
    ulong row = spans == 1 ? i : i / spans;                                                                  \
    ulong start = (i - row * spans) * span;                                                                  \
    Node node = reduce_span(INPUT_NAMES, row * length + start - (base), min(span, length - start));          \
    STORE(i, node, row, start)

kernel GUEST_ATTRIBUTES void reduce_items(FIRST_PARAMETERS OUTPUTS, INPUTS_IN(global),
                                          SIZES LAST_PARAMETERS) {
#ifdef LONGEST
    LEAVE_IF_WARMING_UP(span);
    const ulong each = LONGEST / span, first = get_global_id(0) * each;
    const ulong end = min(first + each, rows * spans);
#ifdef GUEST_NAMES
    // Its spans are neighbours: one part of a long row, or whole short ones.
    const ulong skipped = first % spans * span, base = first / spans * length + skipped;
    {
        ARRAYS(LONGEST);
        RUN_GUESTS(base, (end - first) * min(span, length - skipped), HANDED_ARRAYS);
        for (ulong i = first; i < end; i++) {
            REDUCE(i, base);
        }
    }
#else
    FIND_VIEWS;
    for (ulong i = first; i < end; i++) {
        REDUCE(i, 0);
    }
#endif
#else
    ulong i = get_global_id(0);
    REDUCE(i, 0);
#endif
}
