// Runtimes: making them, and giving them recipes and parameters.
#include "bindings/host/runtime.h"
#include "bindings/engine/module.h"
#include "bindings/lua/binding.h"

int luaopen_moondog(lua_State *L) {
  md_lua_preload(L, md_open_module);
  return md_open_module(L);
}

// Stock Lua looks for this name in moondog.so when a script requires the part before the whole.
int luaopen_moondog_albumentations(lua_State *L) { return md_open_module(L); }

static mdog_status report_own(mdog_runtime *runtime, md_status status, mdog_error *error) {
  return md_report(error, status, runtime->own.message, NULL);
}

static mdog_status report_no_memory(mdog_error *error) {
  return md_report(error, MD_ERROR_MEMORY, "not enough memory", NULL);
}

mdog_status mdog_runtime_new(const mdog_options *options, mdog_runtime **runtime, mdog_error *error) {
  if (!runtime) return md_report(error, MD_ERROR_ARGUMENT, "mdog_runtime_new: runtime is NULL", NULL);
  *runtime = NULL;
  md_interpreter_options chosen;
  mdog_status status = md_read_options(options, &chosen, error);
  if (status != MDOG_OK) return status;

  md_context own;
  if (md_context_init(&own, &(md_heap_options){chosen.memory.allocator, chosen.memory.user}) != MD_OK)
    return report_no_memory(error);
  md_context_set_limits(&own, &chosen.limits);
  mdog_runtime *self = md_alloc_zeroed(&own, sizeof *self);
  chosen.heap = md_interpreter_heap(&chosen);
  if (!self || !chosen.heap) {
    md_heap_release(chosen.heap);
    md_free(self);
    md_context_release(&own);
    return report_no_memory(error);
  }
  md_mutex_init_checked(&self->lock); // so that a step that uses its own runtime gets an error, not a hang
  self->own = own;
  self->options = chosen;
  self->options.cancelled = &self->cancelled;
  md_read_struct(options, &self->given, sizeof self->given, "mdog_options", NULL);
  self->parameters = md_table();
  self->random = self->given.seeded ? md_random_for_sample(self->given.seed, 0, 0, 0) : own.random;
  *runtime = self;
  return MDOG_OK;
}

static void close_instance(md_instance *instance) {
  if (!instance) return;
  md_spares_remove(instance->spares, &instance->interpreter);
  md_interpreter_close(&instance->interpreter);
  md_free(instance);
}

void md_runtime_drop_instance(mdog_runtime *runtime) {
  close_instance(runtime->instance);
  runtime->instance = NULL;
}

void mdog_runtime_free(mdog_runtime *runtime) {
  if (!runtime) return;
  md_runtime_drop_instance(runtime);
  for (size_t i = 0; i < runtime->step_count; i++) md_free(runtime->steps[i].name);
  md_free(runtime->steps);
  md_free(runtime->name);
  md_free(runtime->text);
  md_value_release(&runtime->parameters);
  md_mutex_destroy(&runtime->lock);
  md_heap_release(runtime->options.heap);
  md_context_release(&runtime->own);
  md_free(runtime);
}

size_t mdog_memory_used(const mdog_runtime *runtime) {
  return runtime ? md_heap_held(runtime->options.heap) : 0;
}

void mdog_cancel(mdog_runtime *runtime) {
  if (runtime) atomic_store(&runtime->cancelled, true);
}

mdog_status md_report_from(mdog_error *error, md_status status, md_interpreter *interpreter) {
  if (status == MD_OK) return MDOG_OK;
  md_report(error, status, lua_tostring(interpreter->L, -2), lua_tostring(interpreter->L, -1));
  lua_pop(interpreter->L, 2);
  return (mdog_status)status;
}

bool md_runtime_make_room(mdog_runtime *runtime) {
  if (!runtime->instance) return false;
  md_heap *heap = runtime->options.heap;
  lua_gc(runtime->instance->interpreter.L, LUA_GCCOLLECT);
  md_heap_trim(heap);
  bool is_hoarding = md_heap_budget(heap) && md_heap_held(heap) > md_heap_budget(heap) / 2;
  if (is_hoarding) md_runtime_drop_instance(runtime);
  return is_hoarding;
}

// ---- Loading

static mdog_status fill_instance(mdog_runtime *runtime, const md_recipe_source *source, md_instance *instance,
                                 mdog_error *error) {
  md_interpreter *interpreter = &instance->interpreter;
  if (md_interpreter_open(interpreter, &runtime->options) != MD_OK) return report_no_memory(error);
  md_status status = md_interpreter_run(interpreter, md_open_host_steps, runtime);
  if (status == MD_OK) status = md_recipe_load(interpreter, source, &instance->recipe);
  // What a call leaves behind is then collected in microseconds, which is how lent memory is got back.
  // Opening the module does this too, but a recipe need not require it.
  if (status == MD_OK) lua_gc(interpreter->L, LUA_GCGEN, 0, 0);
  // Spares would count against a budget.
  if (status == MD_OK && !md_heap_budget(interpreter->heap))
    instance->spares = md_spares_install(interpreter);
  return md_report_from(error, status, interpreter);
}

// Replaces the instance, unless it fails.
static mdog_status start(mdog_runtime *runtime, md_recipe_source source, mdog_error *error) {
  source.seed = runtime->given.seed;
  source.output = runtime->given.for_pictures ? MD_OUTPUT_PICTURES : MD_OUTPUT_TENSORS;
  md_instance *instance = md_alloc_zeroed(&runtime->own, sizeof *instance);
  if (!instance) return report_no_memory(error);
  if (runtime->instance) lua_gc(runtime->instance->interpreter.L, LUA_GCCOLLECT);
  mdog_status status = fill_instance(runtime, &source, instance, error);
  if (status != MDOG_OK) {
    close_instance(instance);
    return status == MDOG_ERROR_MEMORY && md_runtime_make_room(runtime) ? start(runtime, source, error)
                                                                        : status;
  }
  md_runtime_drop_instance(runtime);
  runtime->instance = instance;
  return MDOG_OK;
}

static mdog_status restart(mdog_runtime *runtime, const md_value *parameters, mdog_error *error) {
  return start(runtime, (md_recipe_source){runtime->name, runtime->text, runtime->length, parameters}, error);
}

mdog_status md_runtime_ready(mdog_runtime *runtime, mdog_error *error) {
  if (!runtime->name) return md_report(error, MD_ERROR_ARGUMENT, "no recipe has been loaded", NULL);
  return runtime->instance ? MDOG_OK : restart(runtime, &runtime->parameters, error);
}

// Takes `text` over.
static mdog_status load(mdog_runtime *runtime, const char *name, char *text, size_t length,
                        mdog_error *error) {
  char *own_name = md_copy_text(&runtime->own, name, strlen(name));
  mdog_status status =
      own_name ? start(runtime, (md_recipe_source){name, text, length, &runtime->parameters}, error)
               : report_no_memory(error);
  md_free(status == MDOG_OK ? runtime->name : own_name);
  md_free(status == MDOG_OK ? runtime->text : text);
  if (status != MDOG_OK) return status;
  runtime->name = own_name;
  runtime->text = text;
  runtime->length = length;
  return MDOG_OK;
}

mdog_status mdog_load_file(mdog_runtime *runtime, const char *path, mdog_error *error) {
  if (!path) return md_report(error, MD_ERROR_ARGUMENT, "mdog_load_file: path is NULL", NULL);
  mdog_status status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  char *text;
  size_t length;
  status = report_own(runtime, md_recipe_read(&runtime->own, path, &text, &length), error);
  if (status == MDOG_OK) status = load(runtime, path, text, length, error);
  md_runtime_unlock(runtime);
  return status;
}

mdog_status mdog_load_string(mdog_runtime *runtime, const char *source, const char *name, mdog_error *error) {
  if (!source) return md_report(error, MD_ERROR_ARGUMENT, "mdog_load_string: source is NULL", NULL);
  mdog_status status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  size_t length = strlen(source);
  char *text = md_copy_text(&runtime->own, source, length);
  status = text ? load(runtime, name ? name : "recipe", text, length, error) : report_no_memory(error);
  md_runtime_unlock(runtime);
  return status;
}

// ---- Parameters

static md_status merge(md_context *context, const md_value *changes, md_value *parameters) {
  for (size_t i = 0; i < changes->length; i++) {
    const md_entry *change = &changes->entries[i];
    if (change->key.kind != MD_VALUE_STRING)
      return md_fail(context, MD_ERROR_ARGUMENT, "parameter %zu was added without a key", i + 1);
    md_value *slot = md_value_find(parameters, change->key.string);
    if (!slot) slot = md_value_field(context, parameters, change->key.string);
    if (!slot) return MD_ERROR_MEMORY;
    md_value_release(slot);
    MD_TRY(md_value_copy(context, &change->value, slot));
    MD_TRY(md_value_export(context, slot));
  }
  return MD_OK;
}

mdog_status mdog_set_parameters(mdog_runtime *runtime, const mdog_sample *parameters, mdog_error *error) {
  mdog_status status = mdog_sample_check(parameters, error);
  if (status == MDOG_OK) status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  md_value merged = {0};
  md_status merging = md_value_copy(&runtime->own, &runtime->parameters, &merged);
  if (merging == MD_OK) merging = merge(&runtime->own, &parameters->values, &merged);
  status = report_own(runtime, merging, error);
  if (status == MDOG_OK && runtime->name) status = restart(runtime, &merged, error);
  md_value_release(status == MDOG_OK ? &runtime->parameters : &merged);
  if (status == MDOG_OK) runtime->parameters = merged;
  md_runtime_unlock(runtime);
  return status;
}
