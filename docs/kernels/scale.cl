// The manual's examples embed this folder.

#include "real.h"

kernel void scale(global REAL* x, REAL factor) {
    x[get_global_id(0)] *= factor;
}
