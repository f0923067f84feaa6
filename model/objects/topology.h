/* What exists and how it is cabled, as one source sees it. Chassis hold modules, modules hold
 * chips, chips hold ports. A topology is immutable and is shared by all views until something in
 * it changes. All its text is clean (see text_clean()); "" and 0 mean unknown. */
#ifndef IBMOND_MODEL_OBJECTS_TOPOLOGY_H
#define IBMOND_MODEL_OBJECTS_TOPOLOGY_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include "model/objects/link.h"
#include "util/pool.h"

#define GUID_FORMAT "%016" PRIx64
#define NAME_SIZE 129
#define DESCRIPTION_SIZE 65
#define ID_SIZE 33
#define PORT_NAME_SIZE 48
#define MAX_NODES 49152 /* each needs a unicast LID */
#define MAX_PORTS 254
#define MOST_FORMERS 4
#define HOST_CONTEXT "host"

/* The first three are InfiniBand's own numbers. */
enum chip_kind {
	CHIP_ADAPTER = 1,
	CHIP_SWITCH,
	CHIP_ROUTER,
};

enum link_layer {
	LAYER_UNKNOWN,
	LAYER_INFINIBAND,
	LAYER_ETHERNET, /* RoCE and iWARP */
	LAYER_OMNI_PATH,
	LAYER_COUNT
};

enum chassis_kind {
	CHASSIS_SWITCH,  /* a fixed switch or a router */
	CHASSIS_MODULAR, /* a director: leaves and spines */
	CHASSIS_CARD,    /* an adapter somewhere on a subnet */
	CHASSIS_HOST,    /* this host, with a module for each of its adapters */
};

enum slot_kind {
	SLOT_NONE, /* the only module of its chassis, or an adapter of this host */
	SLOT_LEAF,
	SLOT_SPINE,
	SLOT_ROUTER, /* a router blade, in the slot of a leaf */
};

/* What an adapter of this host is there for. Saved and served: add at the end only. */
enum adapter_function {
	FUNCTION_UNKNOWN,
	FUNCTION_PHYSICAL,
	FUNCTION_VIRTUAL,  /* an SR-IOV function, seen from its hypervisor */
	FUNCTION_GUEST,    /* the same, seen from the virtual machine that it is given to */
	FUNCTION_NVSWITCH, /* it only manages the NVSwitches of a GPU board */
	FUNCTION_COUNT
};

extern const char *const adapter_function_names[FUNCTION_COUNT];
extern const char *const chip_kind_names[CHIP_ROUTER + 1];
extern const char *const slot_kind_names[];
extern const char *const link_layer_names[LAYER_COUNT];

struct chip_identity {
	/* The node GUID. A host adapter that shows none gets guid_stand_in() of its device name. */
	uint64_t guid;
	uint64_t system_guid;
	uint32_t vendor_id;
	uint16_t device_id;
	uint8_t kind; /* enum chip_kind */
	uint8_t port_count;
	char description[DESCRIPTION_SIZE]; /* the node description */
};

/* What only the host that holds an adapter knows about it. */
struct adapter_inventory {
	char device[65]; /* mlx5_0 */
	char driver[33];
	char model[65]; /* hca_type */
	char board_id[65];
	char firmware[65];
	char hardware_revision[33];
	char serial[65];
	char host_name[65];
	uint8_t function; /* enum adapter_function */
};

#define IPOIB_ADDRESS_SIZE 20

struct ipoib_interface {
	char name[16];
	uint32_t if_index; /* the kernel's */
	uint16_t pkey;
	bool is_child; /* shares its parent's port, and so its counters */
	bool connected_mode;
	/* As the kernel has it: flags, queue pair (3 octets), GID (16). */
	uint8_t address[IPOIB_ADDRESS_SIZE];
};

struct port_identity {
	uint64_t guid; /* a switch's ports share that of its port 0 */
	uint64_t subnet_prefix;
	uint16_t lid; /* a switch's ports share this too */
	uint8_t lmc;
	uint8_t layer; /* enum link_layer */
	struct link_ability ability;
};

struct port {
	const struct chip *chip;
	/* The far end, in the same topology. It is remembered while the link is down. NULL if none
	 * was ever identified, and always on a host adapter: use reader_peer(). */
	const struct port *peer;
	/* The same cable's next plane, in a ring; NULL unless the cable has planes. */
	const struct port *next_plane;
	struct port_identity identity;
	uint8_t number;    /* from 1 */
	uint8_t plane;     /* from 1; 0 without next_plane */
	bool is_internal;  /* it has no cage: a backplane link, or one to an aggregation node */
	uint8_t faceplate; /* its number on the front of its module; 0 if that is not known */
	/* "port 5"; "leaf 3, port 17"; "server 4"; on this host "mlx5_0/1" */
	const char *name;  /* fits PORT_NAME_SIZE */
	uint32_t if_index; /* in its chassis's SNMP context */
	/* On this host: its index in the default context. That is the IPoIB interface's, if there
	 * is one, and otherwise if_index. */
	uint32_t host_if_index;
	const struct ipoib_interface *interfaces; /* by if_index */
	size_t interface_count;
};

/* Visits a port or a port's record, and then the other planes of its cable. first may be NULL. */
#define FOR_EACH_PLANE(plane, first)                                                               \
	for (__typeof__(*(first)) *first_plane = (first), *(plane) = first_plane; (plane);         \
	     (plane) = (plane)->next_plane == first_plane ? NULL : (plane)->next_plane)

struct chip {
	const struct module *module;
	struct chip_identity identity;
	const struct adapter_inventory *inventory; /* NULL unless it is in this host */
	char id[ID_SIZE];                          /* the GUID as 16 lower-case hex digits */
	const char *name; /* from the name map, else the description, else the id; fits NAME_SIZE */
	/* By number. On an adapter only those that the source has seen, so there may be gaps. */
	const struct port *ports;
	size_t port_count;
	/* This chip alone as a chassis, or NULL; see assemble/own_chassis.h. */
	const struct chassis *own_chassis;
	/* The GUIDs of the devices that it has replaced, the latest first; 0 ends the list. */
	uint64_t formers[MOST_FORMERS];
	unsigned source;  /* which view it belongs to */
	uint8_t position; /* on its leaf or spine, from 1; or its plane; otherwise 0 */
	uint8_t plane;    /* from 1, in a switch with a chip for each plane; otherwise 0 */
	/* Of a switch: 1 for a leaf, 2 for a spine above the leaves, and so on. 0 for any other
	 * chip, and for a switch from which no cable leads towards a host. */
	uint8_t tier;
	/* An adapter inside a switch chip, for in-network computing. It is no host and no card. */
	bool is_aggregation_node;
};

struct module {
	const struct chassis *chassis;
	uint8_t slot_kind;               /* enum slot_kind */
	uint8_t slot;                    /* from 1; 0 with SLOT_NONE */
	const struct chip *const *chips; /* by position */
	size_t chip_count;
};

struct chassis {
	enum chassis_kind kind;
	uint64_t guid;                  /* 0 for CHASSIS_HOST */
	char context[ID_SIZE];          /* its SNMP context; "" for CHASSIS_CARD, which has none */
	const char *name;               /* fits NAME_SIZE */
	const char *location, *contact; /* from the configuration; or NULL */
	bool shares_name;               /* with another switch of its subnet */
	char model[ID_SIZE];            /* from descriptions, ids or the configuration; or "" */
	unsigned source;
	const struct module *modules; /* leaves by slot, then spines, then routers */
	size_t module_count;
	size_t front_port_count;
	const struct port *const *ports; /* of all its chips, by if_index */
	size_t port_count;
	const struct chassis *whole; /* NULL unless this is a chip's own_chassis */
	size_t rank; /* with whole: how many of the whole's earlier chips have one too */
};

struct chip_chassis {
	struct chassis chassis;
	struct module module;
};

struct topology {
	struct chassis *chassis; /* by GUID */
	size_t chassis_count;
	struct module *modules;
	size_t module_count;
	struct chip *chips; /* by GUID */
	size_t chip_count;
	struct port *ports; /* by chip, then number */
	size_t port_count;
	size_t switch_count;
	size_t adapter_count;              /* without aggregation nodes */
	struct chip_chassis *chip_chassis; /* not among the chassis and modules above */
	size_t chip_chassis_count;
	/* Storage for the lists above. */
	const struct chip **module_chips;
	const struct port **chassis_ports;
	struct adapter_inventory *inventories;
	struct ipoib_interface *interfaces;
	struct pool names;
};

/* NULL if there is none. */
const struct chip *topology_chip(const struct topology *topology, uint64_t guid);
const struct port *chip_port(const struct chip *chip, unsigned number);

/* False for an Ethernet port, and for the ports of a hypervisor's virtual function or an NVSwitch
 * bridge. Those are listed, but raise no alarm and do not count in their host's health. */
bool port_is_on_fabric(const struct port *port);

/* False for an adapter of this host that has only such ports. */
bool chip_is_on_fabric(const struct chip *chip);

/* As port_is_on_fabric(), for a port that is not in a topology yet. */
bool function_is_on_fabric(enum adapter_function function, enum link_layer layer);

bool chip_had_guid(const struct chip *chip, uint64_t guid);

/* An adapter that is neither an aggregation node nor a router in a director. */
bool chip_is_host_adapter(const struct chip *chip);

/* Whether it is a whole switch with a chip for each plane. Its chips are in its one module. */
bool chassis_has_planes(const struct chassis *chassis);

/* The port's ifIndex in the context of this chassis, which holds it. */
uint32_t chassis_if_index(const struct chassis *chassis, const struct port *port);

/* Whether the port stands for its cable in a count: it has no planes, or is the first of them. */
bool port_is_first_plane(const struct port *port);

/* A stable key for a device without a GUID, in a range that no vendor is given. */
uint64_t guid_stand_in(const char *device);
bool guid_is_stand_in(uint64_t guid);

bool chip_is_aggregation_node(const struct chip_identity *identity);

/* Whether it is zero, or the factory default that many chips share. */
bool system_guid_is_placeholder(uint64_t guid);

/* The maker's name for a NodeInfo vendor id, or NULL. */
const char *vendor_name(uint32_t vendor_id);

#endif
