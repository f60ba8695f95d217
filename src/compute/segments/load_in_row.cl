// Tells the chain which row its item is in. A value that is broadcast along the row is then read once,
// and a repeated row is read in order, with no division.

#define load(index, row, rest) load_in_row(inputs.y, index, row, rest)
