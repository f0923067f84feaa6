#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/daemon.h"
#include "agent/store/file.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/version.h"

#define EXIT_BAD_INPUT 2
#define LARGE_BLOCK (256 << 10)

static const char usage[] =
	"Usage: ibmond [--config FILE] [--check-config | --once]\n"
	"       ibmond --ibdiagnet PATH --once\n"
	"Monitors InfiniBand hardware and serves it over SNMP, Redfish and syslog.\n"
	"\n"
	"  -c, --config FILE   read FILE instead of " DEFAULT_CONFIG_PATH "\n"
	"      --check-config  check the configuration and the files that it names, and exit\n"
	"      --once          collect once, print JSON, and exit\n"
	"      --ibdiagnet PATH\n"
	"                      with --once: read ibdiagnet's folder or db_csv, and nothing else\n"
	"  -h, --help          print this text\n"
	"  -V, --version       print the version\n"
	"\n"
	"It stays in the foreground. SIGHUP reloads the configuration.\n"
	"Exit status: 0 success, 1 failure, 2 a wrong option or configuration.\n";

enum mode {
	MODE_SERVE,
	MODE_CHECK = 256,
	MODE_ONCE,
};

static bool warn_if_state_is_unusable(const struct config *config)
{
	struct error error;

	if (!state_file_check(config->agent.state_dir, &error))
		return false;
	log_error("state", "the daemon would not start: %s", error.text);
	return true;
}

static int run(enum mode mode, const char *path, const char *dump)
{
	struct error error;

	/* If the default file does not exist, use the defaults. If it is unreadable, fail. */
	if (!path && (access(DEFAULT_CONFIG_PATH, F_OK) == 0 || errno != ENOENT))
		path = DEFAULT_CONFIG_PATH;

#ifdef M_MMAP_THRESHOLD
	/* Fix the threshold. Otherwise glibc raises it, and never returns the memory of a sweep's
	 * large arrays to the system. */
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
#endif

	/* net-snmp calls setlocale() from the environment, when other threads are already
	 * running. */
	setenv("LC_ALL", "C", 1);

	const struct config *config =
		dump ? config_for_dump(dump, &error) : config_load(path, &error);
	int status = EXIT_SUCCESS;

	if (!config) {
		log_to_stderr(LOG_ERR, error.text);
		return EXIT_BAD_INPUT;
	}
	if (mode == MODE_SERVE) {
		status = daemon_run(config, path);
	} else if (mode == MODE_ONCE) {
		/* --once needs no saved state, but people use it to test their setup, so warn
		 * here. */
		if (!dump)
			warn_if_state_is_unusable(config);
		status = daemon_collect_once(config);
	} else if (warn_if_state_is_unusable(config)) {
		status = EXIT_FAILURE;
	} else {
		puts(path ? "The configuration is valid."
			  : "There is no " DEFAULT_CONFIG_PATH "; the defaults apply.");
	}
	shared_unref(config);
	return status;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "check-config", no_argument, NULL, MODE_CHECK },
		{ "once", no_argument, NULL, MODE_ONCE },
		{ "ibdiagnet", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	enum mode mode = MODE_SERVE;
	const char *path = NULL;
	const char *dump = NULL;
	int worker_status = management_worker_main(argc, argv);

	if (worker_status >= 0)
		return worker_status;
	for (int option; (option = getopt_long(argc, argv, "c:hV", options, NULL)) != -1;) {
		if (option == 'h' || option == 'V') {
			fputs(option == 'h' ? usage : "ibmond " IBMOND_VERSION "\n", stdout);
			return EXIT_SUCCESS;
		}
		if (option == 'c') {
			path = optarg;
		} else if (option == 'i') {
			dump = optarg;
		} else if (option != '?' && mode == MODE_SERVE) {
			mode = option;
		} else {
			fputs(usage, stderr);
			return EXIT_BAD_INPUT;
		}
	}
	if (optind < argc) {
		log_error("agent",
			  "unexpected argument \"%s\"; a configuration file goes after --config",
			  argv[optind]);
		return EXIT_BAD_INPUT;
	}
	if (dump && (!*dump || path || mode != MODE_ONCE)) {
		log_error("agent", "--ibdiagnet needs a path and --once, and takes no --config; to "
				   "serve a dump, set ibdiagnet in [fabric]");
		return EXIT_BAD_INPUT;
	}
	return run(mode, path, dump);
}
