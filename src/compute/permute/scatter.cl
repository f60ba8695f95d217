// Writes the value of each item to the output, at `item.f0`. No two items have the same place.
// With the `winners` of last_writers.cl, their last word is reported, and nothing is written if it
// is set.

KERNEL void scatter(FOR_EACH_PARAMS, ulong target_len, global const uint* winners, uint epoch,
                    global ulong* result OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
    const Outputs outputs = OUTPUTS;
    const uint out_of_bounds = winners ? winners[target_len] : 0;
    if (winners && first == 0 && thread_id() == 0) report_word(result, epoch, out_of_bounds);
    if (out_of_bounds) return;
    FOR_EACH_ITEM(first, end, if (item.f1 && item.f0 < target_len) write_item(outputs, item.f0, finish(item ENV));)
}
