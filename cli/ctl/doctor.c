/* doctor: what keeps ibmond from working, and the remedy. It changes nothing. */
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/ctl/alarms.h"
#include "cli/ctl/client.h"
#include "cli/ctl/settings.h"
#include "cli/ctl/start_check.h"
#include "util/alloc.h"
#include "util/nvswitch.h"
#include "util/patterns.h"
#include "util/text.h"

#define MOST_GROUPS 256
#define MOST_ALARMS 5
/* Alarms that a wrong setup can cause. With a wrong key, a device looks unreachable. */
#define SET_UP_ALARMS                                                                              \
	"device_unreachable neighbor_silent counters_unavailable no_master_sm state_unsaved "      \
	"history_unsaved management_unreachable sensors_unreadable "                               \
	"hosts_unreachable many_counters_unavailable "                                             \
	"local_port_down limited_membership"

#define FINE "ok"
#define DOUBTFUL "warning"
#define BROKEN "problem"

static const struct column doctor_columns[] = {
	{ "check", "CHECK", NULL, STYLE_TEXT },
	{ "result", "RESULT", NULL, STYLE_STATE },
	{ "detail", "DETAIL", NULL, STYLE_TEXT },
	{ 0 },
};

struct doctor {
	struct call *call;
	json_t *settings;
	json_t *rows;
	bool found_problem;
	bool sweeps;
	/* The account that the daemon runs as: the packaged user, or else the caller. */
	char user[64];
	uid_t uid;
	gid_t groups[MOST_GROUPS];
	int group_count;
};

PRINTF_LIKE(4, 5)
static void report(struct doctor *doctor, const char *check, const char *result, const char *format,
		   ...)
{
	json_t *row = row_add(doctor->rows, doctor_columns, NULL);
	char raw[1024];
	char detail[sizeof(raw)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_copy(detail, sizeof(detail), raw);
	row_set(row, "check", json_string(check));
	row_set(row, "result", json_string(result));
	row_set(row, "detail", json_string(detail));
	doctor->found_problem |= !strcmp(result, BROKEN);
}

static const char *setting(const json_t *section, const char *path, const char *otherwise)
{
	return value_at(section, path) ? text_at(section, path) : otherwise;
}

static void find_user(struct doctor *doctor)
{
	const struct passwd *user = getpwnam(DAEMON_USER);

	user = user ? user : getpwuid(geteuid());
	doctor->uid = user ? user->pw_uid : geteuid();
	doctor->group_count = MOST_GROUPS;
	text_copy(doctor->user, sizeof(doctor->user), user ? user->pw_name : "this user");
	if (!user ||
	    getgrouplist(user->pw_name, user->pw_gid, doctor->groups, &doctor->group_count) < 0)
		doctor->group_count = 0;
}

/* Whether the file's mode denies the daemon access. False if the file cannot be examined or has an
 * ACL. */
static bool mode_denies(const struct doctor *doctor, const char *path, unsigned wanted)
{
	struct stat status;

	if (!doctor->uid || stat(path, &status) ||
	    getxattr(path, "system.posix_acl_access", NULL, 0) > 0)
		return false;

	unsigned shift = 0;

	for (int i = 0; i < doctor->group_count; i++)
		shift = doctor->groups[i] == status.st_gid ? 3 : shift;
	shift = status.st_uid == doctor->uid ? 6 : shift;
	return (status.st_mode >> shift & wanted) != wanted;
}

static bool is_denied(const struct doctor *doctor, const char *path, unsigned wanted)
{
	char *folder = xstrdup(path);
	bool denied = mode_denies(doctor, path, wanted);

	for (char *slash; !denied && (slash = strrchr(folder, '/'));) {
		*slash = '\0';
		denied = mode_denies(doctor, folder, X_OK);
	}
	free(folder);
	return denied;
}

static glob_t find_files(const char *folder, const char *pattern)
{
	char *whole = xasprintf("%s/%s", folder, pattern);
	glob_t found = { 0 };

	glob(whole, GLOB_BRACE, NULL, &found);
	free(whole);
	return found;
}

static size_t count_files(const char *folder, const char *pattern)
{
	glob_t found = find_files(folder, pattern);
	size_t count = found.gl_pathc;

	globfree(&found);
	return count;
}

static void check_adapters(struct doctor *doctor, const char *sysfs)
{
	size_t count = count_files(sysfs, "class/infiniband/*");

	if (!count_files(sysfs, "class/infiniband"))
		report(doctor, "modules", BROKEN,
		       "%s/class/infiniband is missing, so ib_core is not loaded. Load the "
		       "adapter's "
		       "driver: modprobe mlx5_ib, mlx4_ib or ib_qib",
		       sysfs);
	else if (!count)
		report(doctor, "modules", BROKEN,
		       "No adapter is in %s/class/infiniband. If lspci shows one, load its driver: "
		       "modprobe mlx5_ib, mlx4_ib or ib_qib",
		       sysfs);
	else if (!count_files(sysfs, "class/infiniband_mad/abi_version"))
		report(doctor, "modules", doctor->sweeps ? BROKEN : DOUBTFUL,
		       "ib_umad is not loaded. Sweeps and cable readings need it: modprobe "
		       "ib_umad");
	else
		report(doctor, "modules", FINE, "ib_umad is loaded; adapters: %zu", count);
}

static void report_bridges(struct doctor *doctor, enum nvswitch_evidence evidence,
			   const char *names, bool daemon_reads_vpd)
{
	const char *exclude = text_at(doctor->settings, "host/exclude");
	char *line = xasprintf("exclude = %s%s%s", exclude, exclude[0] ? ", " : "", names);

	if (evidence == NVSWITCH_SUSPECTED)
		report(doctor, "nvswitch", DOUBTFUL,
		       "%s may only manage NVSwitches; run this as root to find out. If they do, "
		       "set under [host]: %s",
		       names, line);
	else if (evidence == NVSWITCH_BY_VPD && !daemon_reads_vpd)
		report(doctor, "nvswitch", BROKEN,
		       "%s only manage NVSwitches. %s cannot read their VPD, and so counts them as "
		       "fabric links. Set under [host]: %s",
		       names, doctor->user, line);
	else
		report(doctor, "nvswitch", FINE,
		       "%s only manage NVSwitches, and do not count as fabric links. To leave them "
		       "unread, set under [host]: %s",
		       names, line);
	free(line);
}

static void check_nvswitch_bridges(struct doctor *doctor, const char *sysfs)
{
	char *folder = xasprintf("%s/class/infiniband", sysfs);
	glob_t found = find_files(folder, "*");
	char names[NVSWITCH_BY_BOARD_ID + 1][256] = { 0 };
	bool daemon_reads_vpd = true;

	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = basename(found.gl_pathv[i]);
		enum nvswitch_evidence evidence =
			nvswitch_evidence(folder, name, text_at(doctor->settings, "host/exclude"));
		char *vpd = xasprintf("%s/device/vpd", found.gl_pathv[i]);
		char *list = names[evidence];

		text_format(list, sizeof(names[0]), "%s%s%s", list, list[0] ? ", " : "", name);
		daemon_reads_vpd &= evidence != NVSWITCH_BY_VPD || !is_denied(doctor, vpd, R_OK);
		free(vpd);
	}
	for (size_t evidence = NVSWITCH_SUSPECTED; evidence < ARRAY_SIZE(names); evidence++)
		if (names[evidence][0])
			report_bridges(doctor, evidence, names[evidence], daemon_reads_vpd);
	globfree(&found);
	free(folder);
}

/* Looks for dev/infiniband next to the sysfs root, where a container would mount it. */
static void check_umad(struct doctor *doctor, const char *sysfs)
{
	const char *slash = strrchr(sysfs, '/');
	char *folder = xasprintf("%.*s/dev/infiniband", slash ? (int)(slash - sysfs) : 0, sysfs);
	glob_t found = find_files(folder, "umad*");
	size_t denied = 0;

	while (denied < found.gl_pathc && !is_denied(doctor, found.gl_pathv[denied], R_OK | W_OK))
		denied++;
	if (denied < found.gl_pathc)
		report(doctor, "permissions", doctor->sweeps ? BROKEN : DOUBTFUL,
		       "%s cannot open %s. Install ibmond's udev rule, then: udevadm trigger -s "
		       "infiniband_mad",
		       doctor->user, found.gl_pathv[denied]);
	else if (found.gl_pathc)
		report(doctor, "permissions", FINE, "%s may open %s/umad*", doctor->user, folder);
	else if (count_files(sysfs, "class/infiniband_mad/umad*"))
		report(doctor, "permissions", doctor->sweeps ? BROKEN : DOUBTFUL,
		       "There is no %s/umad*. In a container, pass those devices in", folder);
	globfree(&found);
	free(folder);
}

static bool is_swept(const char *name, const json_t *section)
{
	bool is_named = !strncmp(name, "fabric:", strlen("fabric:"));

	return (is_named || !strcmp(name, "fabric")) &&
	       settings_flag(section, "enabled", is_named) && !value_at(section, "ibdiagnet");
}

static bool is_read_from_dumps(const json_t *section)
{
	return value_at(section, "ibdiagnet") && settings_flag(section, "enabled", true);
}

static void check_keys(struct doctor *doctor, const json_t *section)
{
	const char *folder = setting(section, "key_dir", "/var/cache/opensm");
	glob_t found = find_files(folder, "{guid2mkey,guid2pmkey,guid2vskey,neighbors}");
	size_t denied = 0;

	while (denied < found.gl_pathc && !is_denied(doctor, found.gl_pathv[denied], R_OK))
		denied++;
	if (denied < found.gl_pathc)
		report(doctor, "keys", DOUBTFUL,
		       "%s cannot read %s. If the subnet has keys, its devices will not answer: "
		       "give key_dir a copy that it can read",
		       doctor->user, found.gl_pathv[denied]);
	else if (found.gl_pathc)
		report(doctor, "keys", FINE, "%s may read the key files in %s", doctor->user,
		       folder);
	else
		report(doctor, "keys", FINE,
		       "No key file is to be seen in %s; only a subnet with keys needs them",
		       folder);
	globfree(&found);
}

/* Connects to the socket. Returns 0 or an errno. */
static int try_socket(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (strlen(path) >= sizeof(address.sun_path))
		return ENAMETOOLONG;
	memcpy(address.sun_path, path, strlen(path));

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return errno;

	int cause = connect(fd, (struct sockaddr *)&address, sizeof(address)) ? errno : 0;

	close(fd);
	return cause;
}

static void check_snmpd(struct doctor *doctor, const char *path)
{
	path += strncmp(path, "unix:", strlen("unix:")) ? 0 : strlen("unix:");
	if (path[0] != '/' && strchr(path, ':')) {
		report(doctor, "snmp", DOUBTFUL,
		       "snmpd at %s was not tried; ibmond's log says whether it answers", path);
		return;
	}

	int cause = try_socket(path);

	if (is_denied(doctor, path, W_OK))
		report(doctor, "snmp", BROKEN,
		       "%s may not open %s. snmpd.conf needs the agentXPerms line of ibmonctl "
		       "snmpd-config, and the folder must let it through",
		       doctor->user, path);
	else if (cause == EACCES)
		report(doctor, "snmp", DOUBTFUL, "You may not open %s; run this as root", path);
	else if (cause)
		report(doctor, "snmp", BROKEN,
		       "snmpd is not at %s: %s. Start it, with the lines of ibmonctl snmpd-config "
		       "in snmpd.conf",
		       path, strerror(cause));
	else
		report(doctor, "snmp", FINE, "snmpd listens at %s", path);
}

static void check_snmp(struct doctor *doctor)
{
	const json_t *snmp = value_at(doctor->settings, "snmp");
	bool has_reader = value_at(snmp, "community");
	const char *name;
	json_t *section;

	json_object_foreach(doctor->settings, name, section)
		has_reader |= !strncmp(name, "snmp-user:", strlen("snmp-user:"));
	if (!snmp || !settings_flag(snmp, "enabled", true))
		report(doctor, "snmp", FINE, "It is turned off");
	else if (!value_at(snmp, "listen"))
		check_snmpd(doctor, setting(snmp, "agentx", "/var/agentx/master"));
	else if (has_reader)
		report(doctor, "snmp", FINE, "It is set to listen on %s", text_at(snmp, "listen"));
	else
		report(doctor, "snmp", DOUBTFUL,
		       "Nobody can read: set community under [snmp], or add an [snmp-user:NAME]");
}

static void check_file(struct doctor *doctor, const char *check, const char *path)
{
	if (access(path, F_OK) && errno == ENOENT)
		report(doctor, check, BROKEN, "%s does not exist", path);
	else if (is_denied(doctor, path, R_OK))
		report(doctor, check, BROKEN, "%s cannot read %s; mend its group or mode",
		       doctor->user, path);
	else
		report(doctor, check, FINE, "%s may read %s", doctor->user, path);
}

static void check_host(struct doctor *doctor)
{
	struct call *call = doctor->call;
	const char *name;
	json_t *section;
	bool reads_dumps = false;

	find_user(doctor);
	doctor->settings = settings_read(call);
	if (doctor->settings)
		check_file(doctor, "configuration", settings_file(call));
	else if (access(settings_file(call), R_OK) && errno == EACCES)
		report(doctor, "configuration", DOUBTFUL, "%s. As root, more can be checked",
		       call->error.text);
	else
		report(doctor, "configuration", BROKEN, "%s", call->error.text);
	json_object_foreach(doctor->settings, name, section) {
		doctor->sweeps |= is_swept(name, section);
		reads_dumps |= is_read_from_dumps(section);
		if (is_read_from_dumps(section))
			check_file(doctor, "dump", text_at(section, "ibdiagnet"));
	}

	const char *sysfs = setting(doctor->settings, "host/sysfs_root", "/sys");
	const json_t *host = value_at(doctor->settings, "host");

	/* A daemon that reads only dumps needs no adapter. */
	if (!reads_dumps || doctor->sweeps || (host && settings_flag(host, "enabled", true))) {
		check_adapters(doctor, sysfs);
		check_nvswitch_bridges(doctor, sysfs);
		check_umad(doctor, sysfs);
	}
	json_object_foreach(doctor->settings, name, section)
		if (is_swept(name, section))
			check_keys(doctor, section);
	if (doctor->settings)
		check_snmp(doctor);
	if (value_at(doctor->settings, "redfish/users_file"))
		check_file(doctor, "users", text_at(doctor->settings, "redfish/users_file"));
}

static void check_dump(struct doctor *doctor, const json_t *fabric)
{
	const json_t *dump = value_at(fabric, OEM "Dump");

	if (value_at(fabric, OEM "Collector/Problem"))
		report(doctor, "fabric", BROKEN, "%s", text_at(fabric, OEM "Collector/Problem"));
	else
		report(doctor, "fabric", FINE, "%s is read from %s, whose run is of %s",
		       text_at(fabric, "Id"), text_at(dump, "Path"), text_at(dump, "Time"));
	if (!value_at(dump, "Time") && patterns_match("/tmp/* /var/tmp/*", text_at(dump, "Path")))
		report(doctor, "dump", DOUBTFUL,
		       "The systemd unit has a /tmp and a /var/tmp of its own. Let ibdiagnet write "
		       "elsewhere, with -o");
	if (!value_at(dump, "MaxAgeSeconds"))
		report(doctor, "max_age", DOUBTFUL,
		       "%s has no age limit, so its last dump is served as current even if "
		       "ibdiagnet stops running. Set max_age beside ibdiagnet",
		       text_at(fabric, "Id"));
}

static void check_fabric(struct doctor *doctor, const json_t *fabric)
{
	const json_t *collector = value_at(fabric, OEM "Collector");

	if (value_at(fabric, OEM "Dump"))
		check_dump(doctor, fabric);
	else if (json_is_true(value_at(collector, "Collecting")))
		report(doctor, "fabric", FINE, "%s is swept through %s port %d",
		       text_at(fabric, "Id"), text_at(collector, "Device"),
		       (int)integer_at(collector, "PortNumber"));
	else
		report(doctor, "fabric", BROKEN, "%s",
		       setting(collector, "Problem",
			       "A subnet has had no sweep for three intervals; see ibmond's log"));
}

static void check_daemon(struct doctor *doctor)
{
	struct call *call = doctor->call;
	json_t *fabrics = client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 });
	json_t *entries = fabrics ? client_list(call, (struct listing){ .uri = ALARMS }) : NULL;
	size_t shown = 0;
	struct error why;
	json_t *each;
	size_t i;

	if (entries)
		report(doctor, "daemon", FINE, "It answers");
	else
		report(doctor, "daemon", BROKEN, "%s%s", call->error.text,
		       call->options[OPT_URL] ? ""
					      : " If it does not start, ibmond --check-config or "
						"its log says why.");
	if (!entries && doctor->settings && start_would_fail(settings_file(call), &why))
		report(doctor, "state", BROKEN, "%s", why.text);
	json_array_foreach(fabrics, i, each)
		check_fabric(doctor, each);
	json_array_foreach(entries, i, each)
		if (patterns_match(SET_UP_ALARMS, text_at(each, OEM "Alarm")) &&
		    shown++ < MOST_ALARMS)
			report(doctor, "alarms", BROKEN, "%s. %s", text_at(each, OEM "Text"),
			       text_at(each, "Resolution"));
	if (shown > MOST_ALARMS)
		report(doctor, "alarms", BROKEN, "ibmonctl alarms shows %zu more of these",
		       shown - MOST_ALARMS);
	json_decref(entries);
	json_decref(fabrics);
}

int run_doctor(struct call *call)
{
	struct doctor doctor = { .call = call, .rows = json_array() };

	if (!call->options[OPT_URL])
		check_host(&doctor);
	check_daemon(&doctor);
	table_print(call, doctor_columns, doctor.rows, "");
	json_decref(doctor.rows);
	json_decref(doctor.settings);
	return doctor.found_problem ? EXIT_FAILURE : 0;
}
