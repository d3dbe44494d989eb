/* Between Ascend's numbers for element types and tilecore's. */
#ifndef RUNTIME_ASCENDC_ELEMENT_TYPES_H
#define RUNTIME_ASCENDC_ELEMENT_TYPES_H

#include <tilecore/dtype.h>

#include "ascendc/graph_types.h"

namespace tc_ascend
{

inline ge::DataType ascend_type(tc_dtype type)
{
#define TO_ASCEND(name, ours, text, bytes) type == TC_##ours ? ge::DT_##name:
    return TC_ASCEND_EACH_TYPE(TO_ASCEND) ge::DT_UNDEFINED;
}

inline tc_dtype our_type(int type)
{
#define TO_OURS(name, ours, text, bytes) type == ge::DT_##name ? TC_##ours:
    return TC_ASCEND_EACH_TYPE(TO_OURS) TC_NO_TYPE;
}

} // namespace tc_ascend

#endif
