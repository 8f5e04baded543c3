/*
 * cores.h - how many cores and processes, and how much memory, this process may use.
 */
#ifndef BOP_CORES_H
#define BOP_CORES_H

#define CGROUP_MEMBERSHIP "/proc/self/cgroup"
#define CGROUP_MOUNT "/sys/fs/cgroup"

/* The smaller of the affinity mask and the cgroup's CPU quota; at least 1. May change errno. */
unsigned cores_usable(void);

/*
 * The tightest CPU quota on a cgroup or its ancestors, to the nearest whole core, or UINT_MAX
 * if there is none. The arguments are a file and a folder like those above.
 */
unsigned cores_in_quota(const char *membership, const char *mount);

/* Likewise the tightest memory limit in bytes, or ULLONG_MAX. */
unsigned long long memory_in_quota(const char *membership, const char *mount);
/* Likewise the limit on processes. */
unsigned long long processes_in_quota(const char *membership, const char *mount);

#endif
