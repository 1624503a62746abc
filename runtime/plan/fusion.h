// Rewrites the links of a route into fewer that give the same bytes.
#ifndef MD_PLAN_FUSION_H
#define MD_PLAN_FUSION_H

#include "runtime/plan/route.h"

// The lookup tables that it makes are in `owner`'s scratch.
md_status md_fuse_links(md_step_run *owner, md_route *route);

// Makes the tables of md_table_step that do the work of `count` MD_REACH_VALUE links on uint8, in `owner`'s
// scratch. They come from running those very steps, so the bytes are theirs.
md_status md_tabulate(md_step_run *owner, const md_link *links, int count, const void **tables);

#endif
