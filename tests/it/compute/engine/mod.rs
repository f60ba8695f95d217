mod check;
mod strategy;
