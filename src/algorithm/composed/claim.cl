// Leaves in `winners[place]` one more than the index of the last item that goes to that place.

KERNEL void claim(WALK_PARAMS, global uint* winners, ulong places INPUT_PARAMS ENV_PARAMS) {
    BEGIN_WALK;
    // Atomics on one address take turns, so only the last of a work-item's repeats makes one.
    ulong place = 0;
    uint winner = 0;
    FOR_EACH_ITEM(first, end, if (item.f1 && item.f0 < places) {
        if (winner != 0 && item.f0 != place) atomic_max(winners + place, winner);
        place = item.f0;
        winner = index + 1;
    })
    if (winner != 0) atomic_max(winners + place, winner);
}
