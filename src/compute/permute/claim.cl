// Leaves in `winners[place]` one more than the index of the last item that goes to that place.
// `winners[places]` becomes 1 if a place is out of bounds.

KERNEL void claim(FOR_EACH_PARAMS, global uint* winners, ulong places INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
    // Atomics on one address take turns, so only the last of a work-item's repeats makes one.
    ulong slot = 0;
    uint winner = 0;
    FOR_EACH_ITEM(first, end, if (item.f1) {
        const ulong next = min(item.f0, places);
        if (winner != 0 && next != slot) atomic_max(winners + slot, winner);
        slot = next;
        winner = slot < places ? index + 1 : 1;
    })
    if (winner != 0) atomic_max(winners + slot, winner);
}
