#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling
{

BEGIN_TILING_DATA_DEF(CallsTiling)
TILING_DATA_FIELD_DEF_ARR(uint8_t, 48, name);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Calls, CallsTiling)

/* Too large to lie in a plan. */
BEGIN_TILING_DATA_DEF(TotalTiling)
TILING_DATA_FIELD_DEF(uint8_t, negates);
TILING_DATA_FIELD_DEF(uint64_t, length);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_ARR(float, 512, weights);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Total, TotalTiling)

BEGIN_TILING_DATA_DEF(ProductTiling)
TILING_DATA_FIELD_DEF(bool, turnsA);
TILING_DATA_FIELD_DEF(bool, turnsB);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Product, ProductTiling)

} // namespace optiling
