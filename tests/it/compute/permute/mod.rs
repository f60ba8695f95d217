mod in_place;
mod indices;
