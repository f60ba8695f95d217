mod binary_search;
mod compare;
mod subslice;
