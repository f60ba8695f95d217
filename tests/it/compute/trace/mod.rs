mod expressions;
mod loops;
