// How the runtime reports failure: a status here, and a message in the caller's context.
#ifndef MD_CORE_STATUS_H
#define MD_CORE_STATUS_H

typedef enum md_status {
  MD_OK = 0,
  MD_ERROR_ARGUMENT,    // the caller asked for something that makes no sense
  MD_ERROR_MEMORY,      // the allocator or the memory budget refused
  MD_ERROR_IO,          // the system could not read or write a file
  MD_ERROR_FORMAT,      // a file is damaged, or of a kind that is not read
  MD_ERROR_LIMIT,       // the input is past one of md_limits
  MD_ERROR_INTERRUPTED, // cancelled, or out of time
  MD_ERROR_SCRIPT,      // Lua code raised an error
  MD_ERROR_DEVICE,      // there is no GPU, or it failed
} md_status;

// Returns from the enclosing function unless `call` succeeds. Only for use while nothing needs releasing.
#define MD_TRY(call)                                                                                         \
  do {                                                                                                       \
    md_status tried_ = (call);                                                                               \
    if (tried_ != MD_OK) return tried_;                                                                      \
  } while (0)

#define MD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#endif
