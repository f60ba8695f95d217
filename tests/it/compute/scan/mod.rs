mod by_key;
mod totals;
