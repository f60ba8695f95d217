#include "once.h"
 oops f();
