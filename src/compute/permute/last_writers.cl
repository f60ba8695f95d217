// Leaves in `winners[place]` one more than the index of the last item that goes to that place.
// `winners[places]` becomes 1 if a place is out of bounds.

KERNEL void last_writers(FOR_EACH_PARAMS, global uint* winners, ulong places INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
    // Atomics on one address are serialised, so only the last of a work-item's repeats makes one.
    ulong current = 0;
    uint winner = 0;
    FOR_EACH_ITEM(first, end, if (item.f1) {
        const ulong next = min(item.f0, places);
        if (winner != 0 && next != current) atomic_max(winners + current, winner);
        current = next;
        winner = current < places ? index + 1 : 1;
    })
    if (winner != 0) atomic_max(winners + current, winner);
}
