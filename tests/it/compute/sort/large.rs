use super::support::{Direction, check_pairs, random_keys};
use crate::{
    compute::support::queues,
    support::{is_simulator, skip},
};

#[test]
fn hundreds_of_tiles() {
    if is_simulator() {
        return skip("too slow on a simulator");
    }
    let keys = random_keys::<u32>(1_200_007);
    for queue in queues() {
        check_pairs::<_, u32>(&queue, &keys, Direction::Ascending);
    }
}
