//! What the tests of the compute layer share.

mod inputs;
mod queues;
mod sample;

pub(crate) use self::{
    inputs::{
        Placed, assert_gives, assert_same, compose, compose_on_host, for_each_len, for_each_view,
        in_runs, running, skewed_keys,
    },
    queues::{
        best, every_shape, every_strategy, is_exhaustive, queues, queues_for, skips_slow_tests,
        small_group_queues,
    },
    sample::{Sample, Sorted, for_each_type, is_supported},
};
