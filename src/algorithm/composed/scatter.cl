// Writes the value `item.f1` of each item to `target[item.f0]`. No two items have the same place.

KERNEL void scatter(WALK_PARAMS, global Value* target, ulong start, ulong target_len INPUT_PARAMS ENV_PARAMS) {
    BEGIN_WALK;
    FOR_EACH_ITEM(first, end, if (item.f2 && item.f0 < target_len) target[start + item.f0] = item.f1;)
}
