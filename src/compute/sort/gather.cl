// Moves values that are too wide to travel with their keys, once their order is known.
// A value is `words` words.

KERNEL void gather(global const Word* from, global const Offset* order, global Word* to, ulong to_start,
                   ulong len, ulong words) {
    const ulong start = (ulong)get_group_id(0) * GROUP * ITEMS;
    const ulong end = min(start + GROUP * ITEMS, len * words);
    for (ulong index = start + get_local_id(0); index < end; index += GROUP) {
        to[to_start * words + index] = from[order[index / words] * words + index % words];
    }
}
