/* The questions that a shape answers. */
#include "s2/shape.h"
