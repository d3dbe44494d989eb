/* Ascend has a header of this name for a part of what this one has. */
#include <ascendc/library_tilings.h>
