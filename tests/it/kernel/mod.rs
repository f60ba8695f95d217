mod backprojection;
mod launch;
mod refusals;
