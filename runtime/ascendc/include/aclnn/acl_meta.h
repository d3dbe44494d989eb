/* Ascend has a header of this name for a part of what this one has. */
#include <acl/acl.h>
