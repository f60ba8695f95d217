#pragma once
enum { B = 10 };
