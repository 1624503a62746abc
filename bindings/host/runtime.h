// The inside of an mdog_runtime.
#ifndef MD_HOST_RUNTIME_H
#define MD_HOST_RUNTIME_H

#include "bindings/engine/interpreter/recipe.h"
#include "bindings/engine/interpreter/spares.h"
#include "bindings/host/handles.h"
#include "runtime/os/threads.h"

typedef struct md_host_step {
  char *name;
  mdog_step run;
  void *user;
} md_host_step;

// A recipe in an interpreter of its own. Its `recipe` points into it, so it never moves.
typedef struct md_instance {
  md_interpreter interpreter;
  md_recipe recipe;
  md_spares *spares;
} md_instance;

struct mdog_runtime {
  // For what is the host's: this struct, samples, steps, parameters and source. It is outside the budget, so
  // that a recipe which has used that up cannot get in the host's way.
  md_context own;
  md_interpreter_options options; // its heap has the budget
  mdog_options given;
  md_mutex lock; // guards all below
  atomic_bool cancelled;

  md_host_step *steps;
  size_t step_count;
  md_value parameters;
  char *name; // NULL until a recipe is loaded
  char *text; // NULL for a built-in one
  size_t length;
  md_instance *instance; // NULL also after it had to be dropped; the next call then loads it again
  md_random random;      // where the runtime's own stream has got to
};

// Every function of moondog.h that uses the guarded fields runs between these.
static inline mdog_status md_runtime_lock(mdog_runtime *runtime, mdog_error *error) {
  if (!runtime) return md_report(error, MD_ERROR_ARGUMENT, "the runtime is NULL", NULL);
  if (!md_mutex_lock(&runtime->lock))
    return md_report(error, MD_ERROR_ARGUMENT, "a step cannot use the runtime that is calling it", NULL);
  atomic_store(&runtime->cancelled, false);
  return MDOG_OK;
}

static inline void md_runtime_unlock(mdog_runtime *runtime) { md_mutex_unlock(&runtime->lock); }

// Makes sure that there is an `instance`.
mdog_status md_runtime_ready(mdog_runtime *runtime, mdog_error *error);
void md_runtime_drop_instance(mdog_runtime *runtime);
// Collects garbage, and drops the instance if it still holds most of the budget. Says whether it did.
bool md_runtime_make_room(mdog_runtime *runtime);

// Reports a failure of md_interpreter_call, and pops it.
mdog_status md_report_from(mdog_error *error, md_status status, md_interpreter *interpreter);

// Sets the global `host`. A Lua function of the runtime, as a light userdata.
int md_open_host_steps(lua_State *L);

#endif
