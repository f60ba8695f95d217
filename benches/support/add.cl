// As little work as a kernel with four arguments can do, to time its launch.

kernel void add(global uint* y, global const uint* x, uint a, uint b) {
    y[get_global_id(0)] += a * x[get_global_id(0)] + b;
}
