mod backprojection;
mod launch;
mod native;
mod refusals;
mod sub_group;
