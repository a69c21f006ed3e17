// One pass of argmin (LEAST) or argmax along the middle of three axes. A work-item finds the best of 32
// elements. A LATER pass sees the winners of the one before, and looks up where they came from.

kernel void choose(global long* index, global T* value, global const T* x, long offset, long outer_step,
                   long step, long inner_step,
#if LATER
                   global const long* origin,
#endif
                   long length) {
    long inner = get_global_id(0), span = get_global_id(1), outer = get_global_id(2);
    long line = offset + outer * outer_step + inner * inner_step;
    long winner = 32 * span, end = min(winner + 32, length);
    T best = x[line + winner * step];
    for (long i = winner + 1; i < end; i++) {
        T next = x[line + i * step];
        if ((LEAST ? next < best : next > best) || (next != next && best == best)) {
            best = next;
            winner = i;
        }
    }
#if LATER
    winner = origin[line + winner * step];
#endif
    long at = (outer * get_global_size(1) + span) * get_global_size(0) + inner;
    index[at] = winner;
    value[at] = best;
}
