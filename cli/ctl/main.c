/* ibmonctl's command line. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/call.h"
#include "cli/ctl/client.h"
#include "util/text.h"
#include "util/version.h"

#define TAKES(option) (UINT64_C(1) << OPT_##option)
#define PERIOD (TAKES(SINCE) | TAKES(UNTIL))
#define FORMATS (TAKES(JSON) | TAKES(CSV))
#define ALWAYS_TAKEN ((TAKES(DOWN) - 1) & ~FORMATS)
#define ANY SIZE_MAX
#define FIRST_LONG_ONLY 256
#define ABOUT_DEVICES                                                                              \
	"A DEVICE is a name, a host list such as cn[01-16], a pattern, a GUID, a LID or a serial."
#define ABOUT_TIMES                                                                                \
	"A TIME is a duration ago such as 8h, a local time such as \"2026-03-01 22:15\", or ISO "  \
	"8601."

static const struct option_desc {
	const char *name;
	const char *value; /* NULL for a flag */
	const char *help;
	const char *variable; /* environment variable that can replace the option */
	char letter;
} option_descs[OPT_COUNT] = {
	[OPT_SOCKET] = { "socket", "PATH", "the daemon's Unix socket", "IBMOND_SOCKET", 0 },
	[OPT_URL] = { "url", "URL", "a daemon elsewhere: https://HOST:8443", "IBMOND_URL", 0 },
	[OPT_USER] = { "user", "NAME", "the account to log in with there", "IBMOND_USER", 0 },
	[OPT_PASSWORD_FILE] = { "password-file", "FILE", "its password, instead of a prompt",
				"IBMOND_PASSWORD_FILE", 0 },
	[OPT_CACERT] = { "cacert", "FILE", "the certificate to trust", "IBMOND_CACERT", 0 },
	[OPT_CONFIG] = { "config", "FILE", "the daemon's configuration", "IBMOND_CONFIG", 'c' },
	[OPT_TIMEOUT] = { "timeout", "SECONDS", "for each request; 30 by default", NULL, 0 },
	[OPT_JSON] = { "json", NULL, "print JSON", NULL, 0 },
	[OPT_CSV] = { "csv", NULL, "print CSV", NULL, 0 },
	[OPT_HELP] = { "help", NULL, "print this text", NULL, 'h' },
	[OPT_VERSION] = { "version", NULL, "print the version", NULL, 'V' },
	[OPT_DOWN] = { "down", NULL, "links that have been up and are not", NULL, 0 },
	[OPT_DEGRADED] = { "degraded", NULL, "links that are too narrow or too slow", NULL, 0 },
	[OPT_ERRORS] = { "errors", NULL, "ports that have counted errors, most first", NULL, 0 },
	[OPT_BUSIEST] = { "busiest", NULL, "the 20 ports with the highest load", NULL, 0 },
	[OPT_LIMIT] = { "limit", "N", "at most N rows", NULL, 'n' },
	[OPT_FOLLOW] = { "follow", NULL, "go on printing events as they come", NULL, 'f' },
	[OPT_SINCE] = { "since", "TIME", "the start of the period", NULL, 0 },
	[OPT_UNTIL] = { "until", "TIME", "its end; now by default", NULL, 0 },
	[OPT_STEP] = { "step", "DURATION", "the time that each value stands for", NULL, 0 },
	[OPT_PORT] = { "port", "PORT", "only this port: its number or its label", NULL, 0 },
	[OPT_ALARMS] = { "alarms", "KINDS", "only these alarms, such as link_*", NULL, 0 },
	[OPT_COMMENT] = { "comment", "TEXT", "the reason", NULL, 0 },
	[OPT_IGNORE] = { "ignore", "KINDS", "alarms that do not count", NULL, 0 },
	[OPT_STRICT] = { "strict", NULL, "count every fault of the host's switch", NULL, 0 },
	[OPT_FABRIC] = { "fabric", "NAME", "the subnet, if there are several", NULL, 0 },
	[OPT_FORMAT] = { "format", "NAME", "slurm, slurm-block, csv or dot", NULL, 0 },
	[OPT_COMMUNITY] = { "community", "NAME", "for v2c; ibmond by default", NULL, 0 },
	[OPT_SOURCE] = { "source", "NETWORK", "who may use it; 127.0.0.1 by default", NULL, 0 },
	[OPT_SNMP_USER] = { "snmp-user", "NAME", "let this v3 user read, and no community", NULL,
			    0 },
	[OPT_AGENT] = { "agent", "HOST[:PORT]", "where Nagios finds ibmond's SNMP", NULL, 0 },
	[OPT_ROLE] = { "role", "ROLE", "ReadOnly (default), Operator or Administrator", NULL, 0 },
	[OPT_REPLACE] = { "replace", NULL, "change an account that exists", NULL, 0 },
	[OPT_USERS_FILE] = { "users-file", "FILE", "instead of the configured one", NULL, 0 },
};

static const struct command {
	const char *name;
	const char *words;
	const char *help;
	command_fn *run;
	size_t fewest, most; /* number of arguments */
	uint64_t options;
} commands[] = {
	{ "status", "", "health, counts and the worst alarms", run_status, 0, 0, FORMATS },
	{ "switches", "[DEVICE...]", "switches and directors", run_switches, 0, ANY, FORMATS },
	{ "adapters", "[DEVICE...]", "adapters, with their switch and firmware", run_adapters, 0,
	  ANY, FORMATS },
	{ "ports", "[DEVICE...]", "ports, with their state and peer", run_ports, 0, ANY,
	  FORMATS | TAKES(DOWN) | TAKES(DEGRADED) | TAKES(ERRORS) | TAKES(BUSIEST) | TAKES(LIMIT) |
		  PERIOD },
	{ "show", "DEVICE", "all about a device, or one of its ports", run_show, 1, 1,
	  FORMATS | TAKES(PORT) },
	{ "sensors", "[DEVICE...]", "supplies, fans and temperatures", run_sensors, 0, ANY,
	  FORMATS },
	{ "cables", "[DEVICE...]", "cables and their power", run_cables, 0, ANY, FORMATS },
	{ "inventory", "[DEVICE...]", "every part, with its serial and firmware", run_inventory, 0,
	  ANY, FORMATS },
	{ "cabling", "", "what is missing, extra, slow or miswired", run_cabling, 0, 0, FORMATS },
	{ "alarms", "[DEVICE...]", "active alarms, worst first", run_alarms, 0, ANY, FORMATS },
	{ "findings", "", "error totals, slow links, heat, firmware", run_findings, 0, 0,
	  FORMATS | TAKES(LIMIT) },
	{ "events", "[DEVICE...]", "the last 50 raises and clears, or a period's", run_events, 0,
	  ANY, FORMATS | TAKES(LIMIT) | TAKES(FOLLOW) | PERIOD },
	{ "report", "", "what broke, recovered or got worse in the last day", run_report, 0, 0,
	  FORMATS | TAKES(LIMIT) | PERIOD },
	{ "explain", "HOST...", "trouble on and between their links in the last hour", run_explain,
	  1, ANY, FORMATS | TAKES(LIMIT) | PERIOD },
	{ "history", "DEVICE", "load, errors, light and temperature in the last day", run_history,
	  1, 1, FORMATS | TAKES(PORT) | PERIOD | TAKES(STEP) },
	{ "congestion", "[DEVICE...]", "where congestion starts, and who waits", run_congestion, 0,
	  ANY, FORMATS | TAKES(LIMIT) },
	{ "path", "FROM TO", "the route, with each hop's load and faults", run_path, 2, 2,
	  FORMATS },
	{ "link", "DEVICE", "both ends of a port's link, and the verdict", run_link, 1, 1,
	  FORMATS | TAKES(PORT) },
	{ "repairs", "", "what to replace, most urgent first", run_repairs, 0, 0,
	  FORMATS | TAKES(LIMIT) },
	{ "silence", "[DEVICES DURATION]", "keep alarms quiet for a time, or list silences",
	  run_silence, 0, 2, FORMATS | TAKES(PORT) | TAKES(ALARMS) | TAKES(COMMENT) },
	{ "unsilence", "ID", "end a silence", run_unsilence, 1, 1, 0 },
	{ "forget", "DEVICE", "drop a lost device or link", run_forget, 1, 1, TAKES(PORT) },
	{ "accept", "DEVICE", "take its links and bays as the new normal", run_accept, 1, 1,
	  TAKES(PORT) },
	{ "replace", "OLD NEW", "hand a lost device's place over to a new one", run_replace, 2, 2,
	  0 },
	{ "check", "HOST...", "exit 0 if healthy, 1 if unhealthy, 3 if unknown", run_check, 1, ANY,
	  FORMATS | TAKES(IGNORE) | TAKES(STRICT) },
	{ "topology", "", "the subnet, for ibsim or for other tools", run_topology, 0, 0,
	  TAKES(FABRIC) | TAKES(FORMAT) },
	{ "snmpd-config", "", "the lines that snmpd needs for a subagent", run_snmpd_config, 0, 0,
	  TAKES(COMMUNITY) | TAKES(SOURCE) | TAKES(SNMP_USER) },
	{ "nagios-config", "", "hosts and services for Nagios or Icinga", run_nagios_config, 0, 0,
	  TAKES(AGENT) },
	{ "dump", "DEVICE", "a device's raw replies, for a bug report", run_dump, 1, 1,
	  TAKES(JSON) },
	{ "user", "add NAME", "add an account to the users file", run_user, 2, 2,
	  TAKES(ROLE) | TAKES(REPLACE) | TAKES(USERS_FILE) },
	{ "doctor", "", "find what keeps ibmond from working", run_doctor, 0, 0, FORMATS },
};

int call_number(struct call *call, enum option_id option, uint64_t least, uint64_t most,
		uint64_t *number)
{
	const char *text = call->options[option];

	if (text && (!text_to_u64(text, 10, number) || *number < least || *number > most))
		return call_misuse(
			call, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
			option_descs[option].name, least, most, text);
	return 0;
}

static void print_options(uint64_t set, const char *indent)
{
	for (size_t i = 0; i < OPT_COUNT; i++) {
		const struct option_desc *option = &option_descs[i];

		if (!(set >> i & 1))
			continue;

		int width = printf("%s", indent);

		if (option->letter)
			width += printf("-%c, ", option->letter);
		width += printf("--%s %s", option->name, option->value ? option->value : "");
		printf("%*s%s", 30 - width, "", option->help);
		if (option->variable)
			printf(" ($%s)", option->variable);
		putchar('\n');
	}
}

static void print_help(void)
{
	puts("Usage: ibmonctl [OPTION...] COMMAND [ARGUMENT...]\n\nCommands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int width = printf("  %s %s", commands[i].name, commands[i].words);

		printf("%*s%s\n", 30 - width, "", commands[i].help);
		print_options(commands[i].options & ~FORMATS, "      ");
	}
	puts("\nOptions:");
	print_options(ALWAYS_TAKEN | FORMATS, "  ");
	puts("\n" ABOUT_DEVICES "\n" ABOUT_TIMES);
}

static void print_command_help(const struct command *command)
{
	printf("Usage: ibmonctl %s%s%s [OPTION...]\n\n%c%s.\n", command->name,
	       command->words[0] ? " " : "", command->words,
	       toupper((unsigned char)command->help[0]), command->help + 1);
	if (command->options) {
		puts("\nOptions:");
		print_options(command->options, "  ");
	}
	putchar('\n');
	if (strstr(command->words, "DEVICE"))
		puts(ABOUT_DEVICES);
	if (command->options & PERIOD)
		puts(ABOUT_TIMES);
	puts("ibmonctl --help has the options for reaching the daemon.");
}

static enum option_id option_of(int code)
{
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		if (code == option_descs[id].letter || code == FIRST_LONG_ONLY + (int)id)
			return id;
	return OPT_COUNT;
}

static int parse_options(struct call *call, int argc, char **argv)
{
	struct option known[OPT_COUNT + 1] = { 0 };
	char letters[2 * OPT_COUNT + 2] = ":";

	for (size_t i = 0, used = 1; i < OPT_COUNT; i++) {
		const struct option_desc *option = &option_descs[i];

		known[i] = (struct option){ option->name, option->value != NULL, NULL,
					    FIRST_LONG_ONLY + (int)i };
		if (option->letter)
			letters[used++] = option->letter;
		if (option->letter && option->value)
			letters[used++] = ':';
	}
	for (int code; (code = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
		enum option_id id = option_of(code);
		const char *word = argv[optind - 1];

		if (code == ':')
			return call_misuse(call, "%s needs a value", word);
		if (id == OPT_COUNT && optopt && optopt < FIRST_LONG_ONLY)
			return call_misuse(call, "there is no option -%c", optopt);
		/* Print the option without its value, which may be a password. */
		if (id == OPT_COUNT)
			return call_misuse(
				call, optopt ? "%.*s takes no value" : "there is no option %.*s",
				(int)strcspn(word, "="), word);
		/* getopt would accept --password as an abbreviation, and treat the password as a
		 * file name. */
		if (id == OPT_PASSWORD_FILE &&
		    !strstr(optarg == word ? argv[optind - 2] : word, "--password-file"))
			return call_misuse(call, "a password cannot go on the command line, where "
						 "others can see it; use --password-file");
		call->options[id] = option_descs[id].value ? optarg : "";
	}
	call->words = argv + optind;
	call->word_count = argc - optind;
	return 0;
}

static int read_environment(struct call *call)
{
	bool names_daemon = call->options[OPT_SOCKET] || call->options[OPT_URL];

	for (enum option_id id = 0; id < OPT_COUNT; id++) {
		const char *variable = option_descs[id].variable;
		const char *value = variable ? getenv(variable) : NULL;

		if (value && *value && !call->options[id] &&
		    !(names_daemon && (id == OPT_SOCKET || id == OPT_URL)))
			call->options[id] = value;
	}
	if (call->options[OPT_SOCKET] && call->options[OPT_URL])
		return call_misuse(call, "name either a socket or a URL, not both");
	return 0;
}

static const struct command *find_command(struct call *call)
{
	const char *name = call->words[0];
	const struct command *nearest = commands;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (text_distance(name, commands[i].name) < text_distance(name, nearest->name))
			nearest = &commands[i];
	if (!strcmp(name, nearest->name))
		return nearest;
	call->failure = EXIT_USAGE;
	if (text_distance(name, nearest->name) <= 2)
		error_format(&call->error, "there is no command \"%s\"; did you mean %s?", name,
			     nearest->name);
	else
		error_format(&call->error, "there is no command \"%s\"", name);
	return NULL;
}

static int run(struct call *call, int argc, char **argv)
{
	if (parse_options(call, argc, argv))
		return -1;
	if (call->options[OPT_HELP] && !call->word_count) {
		print_help();
		return 0;
	}
	if (call->options[OPT_VERSION]) {
		puts("ibmonctl " IBMOND_VERSION);
		return 0;
	}
	if (!call->word_count)
		return call_misuse(call, "name a command, such as status");

	const struct command *command = find_command(call);

	if (!command)
		return -1;
	if (call->options[OPT_HELP]) {
		print_command_help(command);
		return 0;
	}
	call->words++;
	call->word_count--;
	for (enum option_id id = 0; id < OPT_COUNT; id++)
		if (call->options[id] && !((command->options | ALWAYS_TAKEN) >> id & 1))
			return call_misuse(call, "%s does not take --%s", command->name,
					   option_descs[id].name);
	if (call->options[OPT_JSON] && call->options[OPT_CSV])
		return call_misuse(call, "choose either --json or --csv");
	if (call->word_count < command->fewest || call->word_count > command->most)
		return call_misuse(call, "%s takes %s", command->name,
				   command->most ? command->words : "no argument");
	return read_environment(call) ? -1 : command->run(call);
}

int main(int argc, char **argv)
{
	struct call call = { .failure = EXIT_FAILURE };

	/* Output is always UTF-8. The locale is needed only for the widths of characters. */
	setlocale(LC_CTYPE, "C.UTF-8");

	int status = run(&call, argc, argv);

	if ((fflush(stdout) || ferror(stdout)) && !status)
		status = call_fail(&call, "cannot write the output: %s", strerror(errno));
	client_free(call.client);
	if (status >= 0)
		return status;

	char clean[sizeof(call.error.text)];

	text_copy(clean, sizeof(clean), call.error.text);
	fprintf(stderr, "ibmonctl: %s\n%s", clean,
		call.failure == EXIT_USAGE ? "Try ibmonctl --help.\n" : "");
	return call.failure;
}
