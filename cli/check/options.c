#include "cli/check/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "util/text.h"

#define DEFAULT_PORT 161
#define DEFAULT_TIMEOUT 10
#define MAX_TIMEOUT 3600

/* Options that check_snmp also has use the same letters and names. */
static const struct {
	char letter;
	const char *name, *argument, *help;
} descs[] = {
	{ 'H', "hostname", "HOST", "The name or address of the host that runs ibmond" },
	{ 'p', "port", "PORT", "ibmond's own UDP port, or snmpd's (default: 161)" },
	{ '4', "use-ipv4", NULL, "Use IPv4 only" },
	{ '6', "use-ipv6", NULL, "Use IPv6 only" },
	{ 't', "timeout", "SECONDS", "For the whole check (default: 10)" },
	{ 'm', "mode", "MODE", "What to check; see below (default: all)" },
	{ 'd', "device", "DEVICE", "One switch, director, host or adapter" },
	{ 'w', "warning", "RANGE", "WARNING if the mode's figure is outside RANGE" },
	{ 'c', "critical", "RANGE", "CRITICAL if the mode's figure is outside RANGE" },
	{ 'f', "credentials", "FILE", "Read the community, or the user, from FILE" },
	{ 'C', "community", "COMMUNITY", "For SNMPv2c (default: public)" },
	{ 'U', "secname", "USER", "For SNMPv3" },
	{ 'a', "authproto", "PROTOCOL", "SHA-224, SHA-256 (default), SHA-384, SHA-512" },
	{ 'A', "authpasswd", "PASSWORD", "The user's authentication password" },
	{ 'x', "privproto", "PROTOCOL", "AES (default), AES-192, AES-256" },
	{ 'X', "privpasswd", "PASSWORD", "The user's privacy password" },
	{ 'L', "seclevel", "LEVEL", "authPriv (default) or authNoPriv" },
	{ 'P', "protocol", "VERSION", "2c or 3 (default: 3 if there is a user)" },
	{ 'v', "verbose", NULL, "List all faults, with remedies; twice: requests" },
	{ 'h', "help", NULL, "Print this help" },
	{ 'V', "version", NULL, "Print the version" },
};

/* In the order of enum credential. */
static const char credential_letters[] = "CUaAxX";

void options_print_usage(void)
{
	puts("Usage: check_ibmond -H HOST [-p PORT] [-m MODE] [-d DEVICE] [-t SECONDS]\n"
	     "         [-w RANGE] [-c RANGE] [-f FILE] [-C COMMUNITY]\n"
	     "         [-U USER -A PASSWORD -X PASSWORD]");
}

void options_print_help(void)
{
	puts("Checks an InfiniBand fabric, or one device of it, by asking ibmond over SNMP.\n");
	options_print_usage();
	puts("\nOptions:");
	for (size_t i = 0; i < ARRAY_SIZE(descs); i++) {
		int width = printf(" -%c, --%s", descs[i].letter, descs[i].name);

		if (descs[i].argument)
			width += printf("=%s", descs[i].argument);
		printf("%*s%s\n", 28 - width, "", descs[i].help);
	}
	puts("\nModes, and the figure that a RANGE applies to:");
	for (enum mode mode = 0; mode < MODE_COUNT; mode++)
		printf(" %-12s %s\n", mode_descs[mode].name,
		       figure_descs[mode_descs[mode].measure].many);
	puts("\nibmond's alarms set the state, and a RANGE can only make it worse. A RANGE is\n"
	     "10, 10:, ~:10, 5:10 or, to alert inside it, @5:10. FILE has lines of KEY = VALUE\n"
	     "for community, or user, auth, auth_password, privacy and privacy_password.\n"
	     "The exit status is 0 for OK, 1 for WARNING, 2 for CRITICAL and 3 for UNKNOWN.");
}

static int parse_count(const char *text, const char *what, unsigned max, unsigned *count,
		       struct error *error)
{
	uint64_t value;

	if (!text_to_u64(text, 10, &value) || value < 1 || value > max)
		return error_set(error, "The %s is a number from 1 to %u, not '%s'", what, max,
				 text);
	*count = value;
	return 0;
}

static int take_option(struct options *options, int letter, char *value, struct error *error)
{
	const char *credential = strchr(credential_letters, letter);

	if (credential) {
		credentials_set(&options->credentials, credential - credential_letters, value);
		memset(value, 'x', strlen(value));
		return 0;
	}
	switch (letter) {
	case 'p':
		return parse_count(value, "port", UINT16_MAX, &options->port, error);
	case 't':
		return parse_count(value, "timeout", MAX_TIMEOUT, &options->timeout, error);
	case 'w':
	case 'c':
		return range_parse(letter == 'w' ? &options->warning : &options->critical, value,
				   error);
	case 'm':
		options->mode = mode_named(value);
		if (options->mode == MODE_COUNT)
			return error_set(error, "There is no mode '%s'; --help lists them", value);
		break;
	case 'H':
		options->host = value;
		break;
	case 'd':
		/* An empty value means the whole fabric, so one Nagios command serves both the
		 * fabric and its switches. */
		options->device = value[0] ? value : NULL;
		break;
	case 'f':
		options->credentials_file = value;
		break;
	case 'P':
		options->version = value;
		break;
	case 'L':
		options->level = value;
		break;
	case '4':
	case '6':
		options->family = letter == '4' ? AF_INET : AF_INET6;
		break;
	default:
		options->verbosity += letter == 'v';
		options->wants_help |= letter == 'h';
		options->wants_version |= letter == 'V';
	}
	return 0;
}

static int take_options(struct options *options, int argc, char **argv, struct error *error)
{
	struct option names[ARRAY_SIZE(descs) + 1] = { 0 };
	char letters[2 * ARRAY_SIZE(descs) + 2] = ":";
	size_t length = 1;

	for (size_t i = 0; i < ARRAY_SIZE(descs); i++) {
		names[i] = (struct option){ descs[i].name, descs[i].argument != NULL, NULL,
					    descs[i].letter };
		letters[length++] = descs[i].letter;
		if (descs[i].argument)
			letters[length++] = ':';
	}
	for (int letter; (letter = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
		const char *word = argv[optind - 1];

		if (letter == ':')
			return error_set(error, "The option %s needs a value", word);
		if (letter == '?' && optopt && !strchr(letters, optopt))
			return error_set(error, "There is no option -%c", optopt);
		/* Do not print what follows the '=': it may be a password. */
		if (letter == '?')
			return error_set(error, "Cannot use the option %.*s",
					 (int)strcspn(word, "="), word);
		if (take_option(options, letter, optarg, error))
			return -1;
	}
	if (optind < argc)
		return error_set(error,
				 "An argument belongs to no option; quote values with spaces");
	return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
	*options = (struct options){ .port = DEFAULT_PORT, .timeout = DEFAULT_TIMEOUT };
	if (take_options(options, argc, argv, error))
		return -1;
	if (options->wants_help || options->wants_version)
		return 0;
	if (!options->host || !options->host[0])
		return error_set(error, "-H must name the host that runs ibmond");
	if (options->credentials_file &&
	    credentials_read(&options->credentials, options->credentials_file, error))
		return -1;
	return credentials_settle(&options->credentials, options->version, options->level, error);
}
