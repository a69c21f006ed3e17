// What a reduction's tree is made of. One of SUM, DOT, MIN, MAX and ARGMAX is defined.
//
// A pass cuts each of `rows` rows of `length` elements into `spans` spans of `span`, and gives one result a
// span. Joining NEUTRAL changes nothing, so it may stand for the elements past a row's end.

#if defined(SUM) || defined(DOT)
#define NEUTRAL (-(real)0)
#define EMPTY ((real)0)
#define MERGE(a, b, lanes) ((a) + (b))
#else
#define NEUTRAL CANONICAL_NAN
#define EMPTY CANONICAL_NAN
// Equal numbers differ only as the two zeros do, and there the sign bit decides. Vendors' fmin and fmax
// disagree about that.
#define BITS_OF(x, lanes) JOIN(as_, JOIN(word, lanes))(x)
#ifdef MIN
#define MERGE(a, b, lanes) (((a) != (a)) | ((b) < (a)) | (((b) == (a)) & (BITS_OF(b, lanes) < 0)) ? (b) : (a))
#else
#define MERGE(a, b, lanes) (((a) != (a)) | ((b) > (a)) | (((b) == (a)) & (BITS_OF(a, lanes) < 0)) ? (b) : (a))
#endif
#endif

// With guests, the inputs are private arrays that those fill.
#ifdef GUEST_NAMES
#define SPACE
#else
#define SPACE global
#endif
#ifdef DOT
#define INPUTS_IN(space) space const real *x, space const real *y
#define INPUT_NAMES x, y
#define FIND_VIEWS x = VIEWED_0(global const real*, x), y = VIEWED_1(global const real*, y)
#define TERMS(load, i) (load(x + (i)) * load(y + (i)))
#define ARRAYS(size) real x[size], y[size]
#define HANDED_ARRAYS HANDED(x), HANDED(y)
#else
#define TERMS(load, i) load(x + (i))
#define FIND_VIEWS x = VIEWED_0(global const real*, x)
#define ARRAYS(size) real x[size]
#define HANDED_ARRAYS HANDED(x)
#ifdef INDEX_IN
#define INPUTS_IN(space) space const real *x, space const long *index_in
#define INPUT_NAMES x, index_in
#else
#define INPUTS_IN(space) space const real* x
#define INPUT_NAMES x
#endif
#endif
#define INPUTS INPUTS_IN(SPACE)
#define LOAD_ONE(p) (*(p))
#define SIZES ulong rows, ulong length, ulong span, ulong spans

#ifdef ARGMAX
// Every pass but the first has INDEX_IN, and the last has INDEX_ONLY.
typedef struct {
    real value;
    word at; // within the span
} Node;

INLINE Node leaf(real value, uint at) {
    Node node = {value, at};
    return node;
}
INLINE Node join(Node a, Node b) {
    bool later = b.value > a.value || a.value != a.value;
    return leaf(later ? b.value : a.value, later ? b.at : a.at);
}

// A later pass sees the winners of the one before, and looks up where they came from.
#ifdef INDEX_IN
#define SOURCE_OF(row, column) index_in[(row)*length + (column)]
#else
#define SOURCE_OF(row, column) (long)(column)
#endif
#define INDEX_OF(node, row, start) (node.value != node.value ? -1L : SOURCE_OF(row, start + node.at))

#ifdef INDEX_ONLY
#define OUTPUTS global long* index
#define STORE(i, node, row, start) index[i] = INDEX_OF(node, row, start)
#else
#define OUTPUTS global real *out, global long *index
#define STORE(i, node, row, start)                                                                           \
    out[i] = node.value;                                                                                     \
    index[i] = INDEX_OF(node, row, start)
#endif

#else
typedef real Node;

INLINE Node leaf(real value, uint at) { return value; }
INLINE Node join(Node a, Node b) { return MERGE(a, b, ); }

#define OUTPUTS global real* out
#define STORE(i, node, row, start) out[i] = CANONICAL(node)
#endif

INLINE Node join_leaves(real4 values, uint at) {
    return join(join(leaf(values.x, at), leaf(values.y, at + 1)),
                join(leaf(values.z, at + 2), leaf(values.w, at + 3)));
}
