#include "../once.h"
enum { A = sizeof("é") };
