#pragma once

#ifndef REAL
#define REAL float
#endif
