// Writes the value `item.f1` of each item to `target[item.f0]`. No two items have the same place.
// With `claims`, the word after those of the target is reported, and must be zero for any writes.

KERNEL void scatter(FOR_EACH_PARAMS, global Value* target, ulong start, ulong target_len,
                    global const uint* claims, uint epoch, global ulong* result INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
    const uint strays = claims ? claims[target_len] : 0;
    if (claims && first == 0 && thread_id() == 0) report_word(result, epoch, strays);
    if (strays) return;
    FOR_EACH_ITEM(first, end, if (item.f2 && item.f0 < target_len) target[start + item.f0] = item.f1;)
}
