mod backprojection;
mod launch;
mod named;
mod native;
mod refusals;
mod simulator;
mod sub_group;
