mod cache;
mod check;
mod strategy;
