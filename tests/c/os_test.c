#include "runtime/os/files.h"
#include "runtime/os/threads.h"
#include "runtime/text/paths.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static md_path folder;

static md_path at(const char *name) { return md_path_join(folder.text, name); }

// Makes the file "file" with three bytes, the folder "inner", and a link to each.
static int set_up(void **state) {
  (void)state;
  folder = md_path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "moondog-test-XXXXXX");
  if (!mkdtemp(folder.text)) return -1;
  md_os_file file = md_os_open(at("file").text, MD_OPEN_CREATE);
  return !(md_os_write(file, "abc", 3) && md_os_close(file) && md_os_make_folder(at("inner").text) &&
           symlink("file", at("to-file").text) == 0 && symlink("inner", at("to-inner").text) == 0);
}

static int tear_down(void **state) {
  (void)state;
  return !md_os_remove_tree(folder.text);
}

static void facts_follow_links_or_not(void **state) {
  (void)state;
  md_path_facts file = md_os_facts(at("file").text), link = md_os_link_facts(at("to-file").text);
  assert_int_equal(file.size, 3);
  assert_true(md_os_same_file(file, md_os_facts(at("to-file").text)));
  assert_int_equal(link.kind, MD_PATH_LINK);
  assert_false(md_os_same_file(file, link));
  md_path_facts missing = md_os_facts(at("nothing").text);
  assert_int_equal(errno, ENOENT);
  assert_false(md_os_same_file(missing, missing));
}

static void a_listing_gives_the_kinds_of_what_links_lead_to(void **state) {
  (void)state;
  assert_int_equal(symlink("nothing", at("dangling").text), 0);
  int counts[MD_PATH_OTHER + 1] = {0}, expected[MD_PATH_OTHER + 1] = {1, 2, 2};
  md_os_listing entry;
  assert_true(md_os_listing_open(folder.text, &entry));
  while (md_os_listing_next(&entry)) counts[entry.kind]++;
  md_os_listing_close(&entry);
  assert_memory_equal(counts, expected, sizeof counts);
}

static void removing_a_tree_spares_what_its_links_lead_to(void **state) {
  (void)state;
  assert_int_equal(symlink("..", at("inner/up").text), 0);
  assert_true(md_os_remove_tree(at("inner").text));
  assert_int_equal(md_os_facts(at("inner").text).kind, MD_PATH_MISSING);
  assert_int_equal(md_os_facts(at("file").text).kind, MD_PATH_FILE);
}

static void appends_and_flushes_but_never_through_a_link(void **state) {
  (void)state;
  assert_true(md_os_open(at("to-file").text, MD_OPEN_APPEND) < 0);
  md_os_file file = md_os_open(at("file").text, MD_OPEN_APPEND);
  assert_true(md_os_truncate(file, 2) && md_os_write(file, "xyz", 3) && md_os_flush_file(file));
  assert_int_equal(md_os_file_facts(file).size, 5);
  assert_true(md_os_close(file) && md_os_flush_folder(folder.text));
  assert_false(md_os_flush_file_system(at("nothing").text));
}

static bool another_process_may_lock(int64_t byte) {
  pid_t child = fork();
  if (child == 0) _exit(md_os_lock(md_os_open(at("lock").text, MD_OPEN_LOCK), MD_LOCK_TRY, byte, 1));
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  return WEXITSTATUS(status);
}

static void a_lock_keeps_other_processes_from_its_bytes(void **state) {
  (void)state;
  md_os_file file = md_os_open(at("lock").text, MD_OPEN_LOCK);
  assert_true(md_os_lock(file, MD_LOCK_WAIT, 1, 1));
  assert_false(another_process_may_lock(1));
  assert_true(another_process_may_lock(2));
  assert_true(md_os_lock(file, MD_LOCK_RELEASE, 1, 1));
  assert_true(another_process_may_lock(1));
  md_os_close(file);
}

static void a_checked_mutex_refuses_its_holder(void **state) {
  (void)state;
  md_mutex mutex;
  md_mutex_init_checked(&mutex);
  assert_true(md_mutex_lock(&mutex));
  assert_false(md_mutex_lock(&mutex));
  md_mutex_unlock(&mutex);
  md_mutex_destroy(&mutex);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(facts_follow_links_or_not),
      TEST(a_listing_gives_the_kinds_of_what_links_lead_to),
      TEST(removing_a_tree_spares_what_its_links_lead_to),
      TEST(appends_and_flushes_but_never_through_a_link),
      TEST(a_lock_keeps_other_processes_from_its_bytes),
      TEST(a_checked_mutex_refuses_its_holder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
