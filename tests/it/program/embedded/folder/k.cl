// A byte order mark, CRLF and Latin-1: caf�
#include "my headers/größe.h"
#include "../folder/once.h"
#include NEXT
#ifdef WIDE
#include "wide.h"
#endif
kernel void k(global int* x) { *x = A + B + C; }