// Looks uint8 values up in tables.
#ifndef MD_PLAN_STEPS_COLOUR_TABLE_H
#define MD_PLAN_STEPS_COLOUR_TABLE_H

#include "runtime/plan/plan.h"

#define MD_TABLE_ENTRIES 256

// Its parameters are one table for each channel, of the output's dtype, with nothing between them.
extern const md_step_class md_table_step;

#endif
