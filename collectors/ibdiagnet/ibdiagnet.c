/* Watches the dump's file, and decides whether the run in it is taken. */
#include "collectors/ibdiagnet/ibdiagnet.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "collectors/ibdiagnet/cables_file.h"
#include "util/alloc.h"
#include "util/log.h"

#define FILE_NAME "ibdiagnet2.db_csv"

/* ibdiagnet writes its file in place, and pauses between sections while it asks the fabric. An
 * unfinished file is a fault once it has not changed for this long. */
#define WRITING_PATIENCE MINUTES(5)

/* How far the clock of the host that runs ibdiagnet may be ahead of this host's. */
#define CLOCK_SLACK MINUTES(10)

struct watcher {
	struct collector collector;
	const struct ibdiagnet_settings *settings;
	struct ledger *ledger;
	const stop_flag *stop;
	bool has_read;
	bool is_settled;      /* the file has not changed since the sweep before */
	struct stat version;  /* of the file that was last read; zeroes if there was none */
	struct error refusal; /* why that file was not taken, or "" */
	msec_t patience_ends; /* until then the refusal raises no alarm */
	msec_t read_again_at; /* when the same file may have become acceptable; or 0 */
};

static msec_t modified_at(const struct stat *status)
{
	return clock_from_wall(SECONDS(status->st_mtime));
}

/* Returns the path, or the path with ".gz" if that file is newer. The caller frees it. status is
 * zeroes if neither exists. */
static char *plain_or_zipped(const char *path, struct stat *status)
{
	char *file = xasprintf("%s.gz", path);
	struct stat zipped;

	if (stat(path, status))
		*status = (struct stat){ 0 };
	if (!stat(file, &zipped) && (!status->st_mode || zipped.st_mtime > status->st_mtime))
		*status = zipped;
	else
		file[strlen(path)] = '\0';
	return file;
}

/* Returns the path of the db_csv, which the caller frees. status is zeroes if there is none. */
static char *find_file(const char *path, struct stat *status)
{
	if (stat(path, status))
		*status = (struct stat){ 0 };
	if (!S_ISDIR(status->st_mode))
		return xstrdup(path);

	char *plain = xasprintf("%s/" FILE_NAME, path);
	char *file = plain_or_zipped(plain, status);

	free(plain);
	return file;
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static const char *date_text(int64_t date, char text[CLOCK_TEXT_SIZE])
{
	return clock_format(dump_moment(date), text);
}

/* Counters of an earlier time would look as if they had been cleared, and be counted twice. */
static int check_date(struct watcher *watcher, const char *file, int64_t date)
{
	int64_t last = ledger_last_date(watcher->ledger);
	char texts[2][CLOCK_TEXT_SIZE];

	if (date < last)
		return error_set(
			&watcher->refusal,
			"%s: its run of %s is older than the counters already taken, of %s", file,
			date_text(date, texts[0]), date_text(last, texts[1]));
	if (dump_moment(date) <= clock_now() + CLOCK_SLACK)
		return 0;
	watcher->read_again_at = dump_moment(date);
	return error_set(&watcher->refusal, "%s: its run of %s is in the future; check the clocks",
			 file, date_text(date, texts[0]));
}

static int read_file(struct watcher *watcher, const char *file, struct run *run)
{
	struct lines lines;
	struct stat after;

	if (lines_open(&lines, file, watcher->stop, &watcher->refusal) < 0) {
		/* The cause may pass without any change to the file. */
		watcher->read_again_at = clock_now();
		watcher->patience_ends = errno == ENOENT ? clock_now() + WRITING_PATIENCE : 0;
		return -1;
	}

	int rc = run_read(run, &lines, &watcher->refusal);

	lines_close(&lines);
	if (stat(file, &after) || !is_same_version(&after, &watcher->version)) {
		watcher->patience_ends = clock_now() + WRITING_PATIENCE;
		return error_set(&watcher->refusal, "%s changed while it was being read", file);
	}
	if (rc < 0 && lines.is_cut_short)
		watcher->patience_ends = modified_at(&after) + WRITING_PATIENCE;
	if (rc < 0)
		return -1;
	/* Without an index, a pause between two sections looks like the end. */
	if (!run->has_index && !watcher->is_settled && ledger_dump_time(watcher->ledger)) {
		watcher->read_again_at = clock_now();
		watcher->patience_ends = clock_now() + WRITING_PATIENCE;
		return error_set(&watcher->refusal, "%s is new, and has no index to show its end",
				 file);
	}
	if (!run->date)
		run->date = after.st_mtime;
	return check_date(watcher, file, run->date);
}

/* ibdiagnet finishes this file before the db_csv. If it is bad, the last good one's cables stay. */
static void take_cables(struct watcher *watcher, const char *db_csv, const struct run *run)
{
	const char *suffix = strstr(basename(db_csv), ".db_csv");
	char *plain = xasprintf("%.*s.cables", (int)(suffix ? suffix - db_csv : 0), db_csv);
	struct stat status;
	char *path = plain_or_zipped(plain, &status);
	struct cables_file cables = { 0 };
	struct lines lines;
	struct error error;
	int rc = 0;

	if (suffix && status.st_mode && !(rc = lines_open(&lines, path, watcher->stop, &error))) {
		rc = cables_file_read(&cables, &lines, &error);
		lines_close(&lines);
	}
	if (!rc && cables.date && dump_moment(cables.date) > clock_now() + CLOCK_SLACK)
		rc = error_set(&error, "%s: its run is in the future", path);
	if (!rc)
		cables_file_enter(&cables, run, watcher->ledger);
	else if (!*watcher->stop)
		log_warning("fabric", "%s; its cables are not taken", error.text);
	cables_file_clear(&cables);
	free(path);
	free(plain);
}

static void take_file(struct watcher *watcher, const char *file)
{
	struct error earlier = watcher->refusal;
	msec_t earlier_patience = watcher->patience_ends;
	struct run run = { 0 };
	char date[CLOCK_TEXT_SIZE];

	watcher->refusal.text[0] = '\0';
	watcher->patience_ends = watcher->read_again_at = 0;
	if (read_file(watcher, file, &run) == 0) {
		if (!ledger_dump_time(watcher->ledger) ||
		    run.date > ledger_last_date(watcher->ledger)) {
			run_enter(&run, watcher->ledger);
			take_cables(watcher, file, &run);
			log_info("fabric", "%s: took the run of %s, with %zu nodes", file,
				 date_text(run.date, date), run.node_count);
		}
	} else if (!strcmp(earlier.text, watcher->refusal.text) ||
		   (earlier.text[0] && earlier_patience <= clock_now())) {
		/* Once a refusal has raised the alarm, only a good file ends it. */
		watcher->patience_ends = earlier_patience;
	} else if (!*watcher->stop && watcher->patience_ends > clock_now() &&
		   ledger_dump_time(watcher->ledger)) {
		log_info("fabric", "%s; keeping the last run until the file is complete",
			 watcher->refusal.text);
	}
	run_clear(&run);
}

static void report(struct watcher *watcher)
{
	msec_t written_at = ledger_dump_time(watcher->ledger);
	msec_t max_age = watcher->settings->max_age;
	bool is_stale = written_at && max_age && clock_now() - written_at > max_age;
	struct error problem = watcher->refusal;
	char date[CLOCK_TEXT_SIZE];
	char age[DURATION_TEXT_SIZE];

	if (written_at && !is_stale && clock_now() < watcher->patience_ends)
		problem.text[0] = '\0';
	if (is_stale && !problem.text[0])
		error_format(&problem, "the dump of %s is older than max_age, which is %s",
			     clock_format(written_at, date), duration_format(max_age, age));
	ledger_set_blocked(watcher->ledger, problem.text[0] ? problem.text : NULL);
}

static void sweep(struct collector *collector, bool thorough UNUSED)
{
	struct watcher *watcher = (struct watcher *)collector;
	struct stat status;
	char *file = find_file(watcher->settings->path, &status);

	watcher->is_settled = watcher->has_read && is_same_version(&status, &watcher->version);
	if (!watcher->is_settled ||
	    (watcher->read_again_at && clock_now() >= watcher->read_again_at)) {
		watcher->version = status;
		take_file(watcher, file);
		watcher->has_read = !*watcher->stop;
	}
	free(file);
	if (watcher->has_read)
		report(watcher);
}

static void work_until(struct collector *collector UNUSED, msec_t deadline UNUSED)
{
}

static void destroy(struct collector *collector)
{
	free(collector);
}

struct collector *ibdiagnet_collector_new(const struct ibdiagnet_settings *settings,
					  struct ledger *ledger, const stop_flag *stop)
{
	struct watcher *watcher = xcalloc(1, sizeof(*watcher));

	watcher->collector =
		(struct collector){ .sweep = sweep, .work_until = work_until, .destroy = destroy };
	watcher->settings = settings;
	watcher->ledger = ledger;
	watcher->stop = stop;
	return &watcher->collector;
}
